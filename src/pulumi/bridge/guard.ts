// The engine can decide on a replacement by itself, and tells no provider. These are the two calls that give it away.
import { UserError } from "../../errors/user-error.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { isRuled } from "../../lifecycle/reason.js";
import { cite } from "../../policy/explain.js";
import { mayBe, ofKind, type Ruled } from "../../policy/match.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { rulesFor } from "../../rules/rule.js";
import { describeChange } from "./diff.js";
import { hasGeneratedName } from "./generated-name.js";
import type { ProgramNames } from "./program-names.js";
import type { Resource } from "./resource.js";

function conflict({ kind, rule, paths }: Ruled, programNames: ProgramNames): string {
  const because = rule.because === undefined ? "" : ` Because: ${rule.because}`;
  return (
    `Replacement refused: the program asks for one, but ${cite(rule)} (${kind}) does not let the change to ` +
    `${programNames.listed(paths)} delete the object.${because}`
  );
}

/** A `Check` without old inputs, after a `Diff` that found an update: `replaceOnChanges` has matched. */
export function guardRequestedReplacement({ session, urn }: Resource): void {
  const { action, grounds } = session.history.answerFor(urn) ?? {};
  if (action !== "update" || !grounds) return;
  const { edits, programNames } = grounds;
  const verdicts = grounds.verdicts();
  const objections = ofKind(verdicts, "failed", "deny", "forget", "keep").map((verdict) =>
    verdict.kind === "deny" || verdict.kind === "failed"
      ? programNames.explain(verdict)
      : conflict(verdict, programNames),
  );
  if (objections.length > 0) {
    const advice =
      "Pulumi was about to replace this resource for its `replaceOnChanges` option, and does not say for which change. " +
      "Remove the option, apply the changes one at a time, or put a `replace` rule first.";
    throw new UserError([...objections, advice].join("\n"));
  }
  for (const verdict of ofKind(verdicts, "undecided"))
    if (mayBe(verdict, "deny", "forget", "keep")) session.log.info(programNames.explain(verdict), urn);
  const which = edits.length > 1 ? "at least one of the changes" : "the change";
  session.log.info(
    `Replaced by the program: \`replaceOnChanges\` matches ${which} to ${programNames.listed(edits)}.`,
    urn,
  );
}

const STILL_STORED =
  "Pulumi is replacing this resource without asking the provider, as `--replace` does. The old object was not deleted, " +
  "and is still in the stack's state.";

/**
 * A `Delete` of a resource that the program still has is a replacement's. If no `Diff` was asked about that
 * object, as under `--replace`, this is the first call that shows both its state and the new inputs.
 */
export async function fateOfDeleted(
  resource: Resource,
  outputs: PropertyMap,
  oldInputs: PropertyMap,
): Promise<"delete" | "forget"> {
  const { programNames, rules, session, type, urn } = resource;
  const inputs = session.history.checkedInputs(urn);
  const isGuarded = rulesFor(rules, type).some(({ action }) => action === "deny" || action === "forget");
  if (!inputs || !isGuarded || session.history.wasAskedAbout(urn, outputs)) return "delete";

  // A generated name is new because of the replacement, and is no change of the program's.
  const ignore = hasGeneratedName(inputs) ? [["name"]] : [];
  const request = { outputs, oldInputs, inputs, ignoreChanges: [] };
  const { action, grounds } = await describeChange(resource, request, ignore).catch((error: unknown) => {
    if (!(error instanceof DiagnosticsError && error.diagnostics.some(isRuled))) throw error;
    throw new UserError(`${programNames.error(error).message}\n${STILL_STORED}`);
  });
  if (action !== "update" || !grounds) return "delete";
  const verdicts = grounds.verdicts();
  const stops = ofKind(verdicts, "failed", "deny").map((verdict) => grounds.programNames.explain(verdict));
  if (stops.length > 0) throw new UserError([...stops, STILL_STORED].join("\n"));
  const forgets = ofKind(verdicts, "forget");
  for (const verdict of forgets) session.log.info(grounds.programNames.explain(verdict), urn);
  return forgets.length > 0 ? "forget" : "delete";
}
