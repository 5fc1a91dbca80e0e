// A report in words, before it is laid out as text or Markdown.
import type { Reason } from "../lifecycle/reason.js";
import { cite } from "../lifecycle/reason.js";
import { exactPattern } from "../policy/address.js";
import { explain, isLiftable, listed } from "../policy/explain.js";
import { ofKind, pathsOf } from "../policy/reasons.js";
import { count } from "../text/numbers.js";
import { shellLine } from "../text/shell.js";
import { parseUrn } from "../text/urn.js";
import { overlap, type Path } from "../values/path.js";
import { isWhollyKnown, valueAt } from "../values/value.js";
import { importIdOf } from "./import-ids.js";
import { tooManyDeletes } from "./max-deletes.js";
import type { PlannedResource } from "./plan.js";
import { redacted } from "./redact.js";
import type { Delete, Denial, InPlace, Rename, Report } from "./report.js";

/** The command that was run, split where another `--allow` would go. */
export interface AllowCommand {
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** Where the allowance may reach further than the one resource. */
  readonly caution?: string;
}

/** A sentence, or lines to copy. */
export type Part = string | { readonly code: readonly string[] };

export interface Entry {
  readonly outcome: string;
  /** An address, or `max-deletes`. */
  readonly subject: string;
  readonly summary: string;
  readonly parts: readonly Part[];
}

const MOST_ALLOWED_AT_ONCE = 10;
const MOST_VALUES_SHOWN = 5;

const isUrn = (address: string): boolean => address.startsWith("urn:");

/** SDKv2 (PlanResourceChange in helper/schema/grpc_provider.go) adds `id` to every replacement. */
export function forcingPaths({ change: { forcing } }: PlannedResource): readonly Path[] {
  const telling = forcing.filter((path) => path.length > 1 || path[0] !== "id");
  return telling.length > 0 ? telling : forcing;
}

function causeInWords({ resource, cause }: Delete): string {
  const { change, deposed } = resource;
  const forcing = listed(forcingPaths(resource), redacted(resource).path);
  if (deposed !== undefined) return "delete of an old object that an earlier replacement left";
  switch (cause) {
    case "change":
      return `replacement, forced by ${forcing ? `the change to ${forcing}` : "a change"}`;
    case "requested":
      return `replacement, as requested${forcing && `, and forced by the change to ${forcing}`}`;
    case "tainted":
      return "replacement, as the object is tainted";
    case "removed":
      return `delete, as it was removed from the ${isUrn(change.address) ? "program" : "configuration"}`;
    case "unknown":
      return change.new === null ? "delete" : "replacement";
  }
}

export function sentencesOf(resource: PlannedResource, reasons: readonly Reason[]): string[] {
  const { path, values } = redacted(resource);
  return reasons.filter(({ kind }) => kind !== "forced").map((reason) => explain(reason, path, values));
}

/** A rule on the object names no path, so the values that force the replacement are given beside it. */
function forcingValues({ resource, reasons }: Delete): string[] {
  const { path, values } = redacted(resource);
  const forcing = forcingPaths(resource);
  const said = pathsOf(ofKind(reasons, "deny", "forbid"));
  const unsaid = forcing.filter((each) => !said.some((other) => overlap(each, other)));
  const shown = unsaid.slice(0, MOST_VALUES_SHOWN).flatMap((each) => {
    const pair = values(each);
    return pair ? `\`${path(each)}\` goes from ${pair[0]} to ${pair[1]}.` : [];
  });
  const { new: planned, masked = [] } = resource.change;
  const isUnknown = (each: Path): boolean =>
    !isWhollyKnown(valueAt(planned, each)) && !masked.some((other) => overlap(each, other));
  const isOnlyUnknown = said.length === 0 && forcing.length > 0 && forcing.every(isUnknown);
  const doubt = "The new value is not known yet, and may turn out the same: apply what it comes from first.";
  return isOnlyUnknown ? [...shown, doubt] : shown;
}

function aliasOf(from: string, to: string): string {
  const [{ name }, { name: newName }] = [parseUrn(from), parseUrn(to)];
  const isSamePlace = from.slice(0, -name.length) === to.slice(0, -newName.length);
  return `aliases: [${isSamePlace ? `{ name: ${JSON.stringify(name)} }` : JSON.stringify(from)}]`;
}

function renameHint(from: string, { to, outOf }: Rename): Part[] {
  const pattern = `'${exactPattern(isUrn(to) ? parseUrn(to).name : to).replaceAll("'", "''")}'`;
  return [
    `It looks renamed to \`${to}\`. To keep the object, ${isUrn(to) ? "give that resource the option" : "add"}:`,
    { code: isUrn(to) ? [aliasOf(from, to)] : ["moved {", `  from = ${from}`, `  to   = ${to}`, "}"] },
    ...outOf.flatMap((rule) => [
      `The \`address\` of ${cite(rule)} (${rule.action}) covers only the old address. Add to it:`,
      { code: [`- ${pattern}`] },
    ]),
  ];
}

/** The ID of a forgotten object, and the command that brings it back, if that is known. `engine` is `tofu` or `terraform`. */
export function importHint(resource: PlannedResource, engine: string): { sentence: string; command?: string } {
  const { address, type, new: successor } = resource.change;
  const { id } = redacted(resource);
  const known = id === undefined ? "The plan does not show its ID." : `Its ID is ${JSON.stringify(id)}.`;
  const importId = importIdOf(resource);
  if (importId === undefined)
    return { sentence: `${known} To manage it again, import it as its provider's documentation says.` };
  // After a replacement, the address belongs to the new object.
  const [suffix, target] = successor === null ? ["", address] : ["-old", `${type}.old`];
  const { token, name } = parseUrn(address);
  const words = isUrn(address) ? ["pulumi", "import", token, name + suffix] : [engine, "import", target];
  const sentence = `${known} To manage it again, ${isUrn(address) ? "" : "write a block for it and "}run:`;
  return { sentence, command: shellLine([...words, importId]) };
}

function importParts({ resource, outcome }: Delete | InPlace, engine: string): Part[] {
  if (outcome !== "forgotten") return [];
  const { sentence, command } = importHint(resource, engine);
  return command === undefined ? [sentence] : [sentence, { code: [command] }];
}

export const ALLOWED_BY_FLAG = "Allowed: `--allow` or SPANDREL_ALLOW covers it, so `max-deletes` does not count it.";

export function deleteEntry(found: Delete, engine: string): Entry {
  const { resource, outcome, reasons, rename } = found;
  const { address } = resource.change;
  const isOnlyFlag = outcome === "allowed" && ofKind(reasons, "lifted", "allow").length === 0;
  const parts = [
    ...(isOnlyFlag ? [ALLOWED_BY_FLAG] : []),
    ...sentencesOf(resource, reasons),
    ...(outcome === "denied" ? forcingValues(found) : []),
    ...(rename ? renameHint(address, rename) : []),
    ...importParts(found, engine),
  ];
  return { outcome, subject: address, summary: causeInWords(found), parts };
}

function inPlaceSummary({ change }: PlannedResource): string {
  if (change.action === "create") return "create";
  if (change.previousAddress !== undefined) return `move from \`${change.previousAddress}\``;
  return change.changed.length > 0 ? "update" : "no change";
}

export function inPlaceEntry(found: InPlace, engine: string): Entry {
  const { resource, outcome, reasons } = found;
  return {
    outcome,
    subject: resource.change.address,
    summary: outcome === "forgotten" ? "a new object, which the plan shows as an update" : inPlaceSummary(resource),
    parts: [...sentencesOf(resource, reasons), ...importParts(found, engine)],
  };
}

/** The patterns that would lift a denial and no more. Undefined where `--allow` would not help. */
export function patternsToAllow(denial: Denial): string[] | undefined {
  const isLimit = denial.kind === "max-deletes";
  const resources = isLimit ? denial.counted.slice(denial.limit.value) : [denial.resource];
  const helps = isLimit
    ? resources.length <= MOST_ALLOWED_AT_ONCE && denial.limit.finalIn === undefined
    : denial.reasons.every(isLiftable);
  return helps ? resources.map(({ change }) => exactPattern(change.address)) : undefined;
}

const HOW_TO_IGNORE =
  "Plan again through `spandrel exec`, so that the rule takes effect. It cannot for a resource that is built into the " +
  "engine, such as `terraform_data`: give that one `ignore_changes`.";

function adviceFor(reason: Reason, { before }: AllowCommand): string[] {
  const isCheck = before[1] === "check";
  if (reason.kind === "unknown" && reason.waitingFor.length === 0 && isCheck && !before.includes("--workspace"))
    return ["If the condition reads `workspace`, give that with `--workspace NAME`."];
  if (reason.kind === "failed") return ["Correct the rule."];
  if (reason.kind === "forced" || reason.kind === "unknown" || isLiftable(reason)) return [];
  if (reason.rule.action === "ignore") return [HOW_TO_IGNORE];
  if (reason.kind !== "unhonoured" || !isCheck)
    return [`\`--allow\` does not lift a \`${reason.rule.action}\`. Undo the edit, or change the rule.`];
  const sealed = " Then check the saved plan itself, or give `--applied-through-exec`.";
  return [
    `Plan and apply through \`spandrel exec\`, so that the rule takes effect.${reason.paths.length ? "" : sealed}`,
  ];
}

/** Each ends with the way out. */
export function denialEntries({ deletes, denials }: Report, command: AllowCommand): Entry[] {
  const deleted = new Map(deletes.map((found) => [found.resource, found]));
  return denials.map((denial) => {
    const flags = patternsToAllow(denial)?.flatMap((pattern) => ["--allow", pattern]);
    const line = flags && shellLine([...command.before, ...flags, ...command.after]);
    const caution = command.caution ? [command.caution] : [];
    const wayOut = (sentence: string): Part[] => (line === undefined ? [] : [...caution, sentence, { code: [line] }]);
    if (denial.kind === "max-deletes") {
      const advice = "Delete fewer in one run, raise the limit, or leave some out of the count with `--allow PATTERN`.";
      const parts = [tooManyDeletes(denial), advice, ...wayOut("For example:")];
      return { outcome: "denied", subject: "max-deletes", summary: "too many deletes", parts };
    }
    const { resource, reasons, kind } = denial;
    const found = deleted.get(resource);
    const { summary, parts } = found
      ? deleteEntry(found, "")
      : { summary: inPlaceSummary(resource), parts: sentencesOf(resource, reasons) };
    const advice = new Set(reasons.flatMap((reason) => adviceFor(reason, command)));
    const ending = [...advice, ...wayOut(`To allow this one ${kind}:`)];
    return { outcome: "denied", subject: resource.change.address, summary, parts: [...parts, ...ending] };
  });
}

/** All that is not a denial: first what a rule spoke of. */
export function otherEntries({ deletes, changes }: Report, engine: string): Entry[] {
  const having = (...outcomes: string[]): Entry[] =>
    deletes.filter(({ outcome }) => outcomes.includes(outcome)).map((found) => deleteEntry(found, engine));
  return [
    ...having("warned", "allowed", "forgotten"),
    ...changes.map((found) => inPlaceEntry(found, engine)),
    ...having("unguarded"),
  ];
}

export function totals({ deletes, changes, denials }: Report): string {
  const tally = (found: readonly { outcome: string }[]): string =>
    [...new Set(found.map(({ outcome }) => outcome))]
      .map((outcome) => `${found.filter((each) => each.outcome === outcome).length} ${outcome}`)
      .join(", ");
  return [
    deletes.length > 0 ? `${count(deletes.length, "delete")}: ${tally(deletes)}.` : "No deletes.",
    ...(changes.length > 0 ? [`In place: ${tally(changes)}.`] : []),
    ...(denials.length > 0 ? [`The plan is denied (${count(denials.length, "denial")}).`] : []),
  ].join(" ");
}
