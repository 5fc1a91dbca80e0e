// What the bridge and `wrap` both tell the user of a run under rules.

import { readFileSync } from "node:fs";
import { exceptionsFor, leadOf } from "../../check/exceptions.js";
import { isImportedById } from "../../check/import-ids.js";
import type { Reason } from "../../lifecycle/reason.js";
import { coversAddress, exactPattern } from "../../policy/address.js";
import { canLift, flagToLift } from "../../policy/explain.js";
import { type AllowFlag, patternsIn, VARIABLE_OF } from "../../policy/options.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { shellLine, shellQuoted } from "../../text/shell.js";
import { isUrn, parseUrn } from "../../text/urn.js";
import { isGated } from "../gate/session.js";

/**
 * How the engine came to a delete. A plugin is not told the command line.
 * - `up`: the program is running.
 * - `replace`: `--replace` names the resource, and its successor has not been created.
 * - `destroy`: no program has shown itself. It may also be one that has dropped its last resource.
 */
export type Occasion = "up" | "replace" | "destroy";

/** The engine's own arguments, where the system shows them. */
function engineArguments(): string[] {
  try {
    return readFileSync(`/proc/${process.ppid}/cmdline`, "utf8").split("\0");
  } catch {
    return [];
  }
}

/** A destroy is only ever suggested whole to someone who has asked for just that. */
function commandFor(urn: string, occasion: Occasion): string {
  const args = occasion === "destroy" ? engineArguments() : [];
  if (occasion === "up" || args.includes("up") || args.includes("update")) return "up";
  if (args.includes("destroy") && !args.some((arg) => /^(-[tx]|--target|--exclude)/.test(arg))) return "destroy";
  // `--target` and `--replace` take a star for a wildcard, and have no way to write one.
  if (urn.includes("*")) return "up";
  return `${occasion === "replace" ? "up --replace" : "destroy --target"} ${shellQuoted(urn)}`;
}

/** The last lines of a refusal that the variable of this flag can lift. */
export function howToAllow(urn: string, occasion: Occasion, flag: AllowFlag = "--allow"): string {
  const { env } = process;
  const allowed = patternsIn(env, flag);
  const variable = `${VARIABLE_OF[flag]}=${shellQuoted([...allowed, exactPattern(urn)].join("\n"))}`;
  const pulumi = isGated() ? "spandrel exec -- pulumi" : "pulumi";
  return [
    ...(allowed.length > 0 ? [`No pattern in ${VARIABLE_OF[flag]} covers this resource.`] : []),
    "To allow it for this one resource, run:",
    `  ${variable} ${pulumi} ${commandFor(urn, occasion)} --stack ${shellLine([parseUrn(urn).stack])}`,
  ].join("\n");
}

/** The object that a plugin has refused a step of. `id` is undefined if it is not known, or may be secret. */
export interface Refused {
  readonly urn: string;
  readonly type: string;
  readonly id: string | undefined;
}

/** The last lines of a refusal: the command that lifts it, or the `allow` to add to a `final` file. There may be none. */
export function howToGetPast({ urn, type, id }: Refused, reasons: readonly Reason[], occasion: Occasion): string[] {
  const flag = flagToLift(reasons);
  if (canLift(reasons)) return [howToAllow(urn, occasion, flag)];
  // The gate prints the exceptions of the whole preview.
  if (isGated()) return [];
  const change = { type, address: urn, old: null, new: null, action: "change", changed: [], forcing: [] } as const;
  const resource = { change, cause: undefined, id, dependsOn: [], sensitive: [[]] };
  const kind = flag === "--allow-change" ? "change" : "delete";
  return exceptionsFor([{ kind, resource, reasons }]).flatMap(({ file, rules }) => [
    leadOf(file),
    rules.replaceAll(/^/gm, "  "),
  ]);
}

/** Where a `forget` leaves an object. `id` is undefined if the object has none that may be shown. */
export function howToImport(urn: string, type: string, id: string | undefined): string {
  if (id === undefined) return "The forgotten object stays in the service. It has no ID that can be shown.";
  const start = `The forgotten object stays in the service, with the ID ${JSON.stringify(id)}. To manage it again,`;
  if (!isImportedById(type)) return `${start} import it as its provider's documentation says.`;
  const { token, name } = parseUrn(urn);
  return `${start} run this with a name that is free:\n  pulumi import ${shellLine([token, `${name}-forgotten`, id])}`;
}

/** Whether a pattern can cover no resource of the stack that `urn` is in. */
function isForeign(pattern: string, urn: string): boolean {
  const stackPrefix = `${urn.split("::", 2).join("::")}::`;
  const [fixed = ""] = pattern.split("*");
  if (!isUrn(pattern) || coversAddress(pattern, urn)) return false;
  return !fixed.startsWith(stackPrefix) && !(pattern.includes("*") && stackPrefix.startsWith(fixed));
}

/**
 * What a run without the gate cannot do. `urn` is that of any resource in the stack. A plugin sees only its own
 * resources and is not told when the run ends, so it knows a pattern to be idle only by the pattern itself.
 */
export function warningsForRun(ruleSet: RuleSet, urn: string, env: NodeJS.ProcessEnv = process.env): string[] {
  if (isGated()) return [];
  const { maxDeletes, rules } = ruleSet;
  const canRefuse = rules.some(({ action }) => !["replace", "keep", "ignore", "allow"].includes(action));
  const idle = (["--allow", "--allow-change"] as const).flatMap((flag) =>
    patternsIn(env, flag).flatMap((pattern) => {
      const start = `${VARIABLE_OF[flag]}: \`${pattern}\` allows nothing`;
      if (isForeign(pattern, urn)) return `${start}: it is no URN of this stack.`;
      return canRefuse ? [] : `${start}: no rule here denies anything.`;
    }),
  );
  const gateOnly = [
    ...maxDeletes
      .slice(0, 1)
      .map(
        ({ file, line }) =>
          `${file}:${line}: \`max-deletes\` is not enforced, since a plain \`pulumi\` run cannot count its deletes.`,
      ),
    ...rules
      .filter(({ isCreate, action }) => isCreate && action === "forbid")
      .slice(0, 1)
      .map(
        ({ file, line }) =>
          `${file}:${line}: rules with \`create\` are not enforced, since a plain \`pulumi\` run has no whole preview to check.`,
      ),
  ];
  return [...gateOnly.map((text) => `${text} Run it as \`spandrel exec -- pulumi ...\`.`), ...idle];
}
