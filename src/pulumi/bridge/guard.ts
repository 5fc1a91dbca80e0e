// The engine can decide on a delete by itself, and tells no provider. These are the two calls that give it away.
import { UserError } from "../../errors/user-error.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { isRuled, type Reason } from "../../lifecycle/reason.js";
import { decide } from "../../policy/decide.js";
import type { Decision } from "../../policy/model.js";
import { ofKind } from "../../policy/reasons.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { rulesFor } from "../../rules/rule.js";
import type { Value } from "../../values/value.js";
import { describeChange } from "./diff.js";
import { hasGeneratedName } from "./generated-name.js";
import type { Resource } from "./resource.js";

const BY_OPTION =
  "Pulumi was about to replace this resource for its `replaceOnChanges` option, and does not say for which change. " +
  "Remove the option, apply the changes one at a time, or put a `replace` rule first.";

const STILL_STORED = "The old object was not deleted, and is still in the stack's state.";

/** A `Check` without old inputs, after a `Diff` that found an update: `replaceOnChanges` has matched. */
export function guardRequestedReplacement({ session, urn }: Resource): void {
  const { action, details } = session.history.answerFor(urn) ?? {};
  if (action !== "update" || !details) return;
  const { edits, programNames } = details;
  const { kind, reasons } = details.ifRequested("plan");
  const explained = reasons.map((reason) => programNames.explain(reason));
  if (kind === "deny") throw new UserError([...explained, BY_OPTION].join("\n"));

  for (const text of explained) session.log.info(text, urn);
  const which = edits.length > 1 ? "at least one of the changes" : "the change";
  session.log.info(
    `Replaced by the program: \`replaceOnChanges\` matches ${which} to ${programNames.listed(edits)}.`,
    urn,
  );
}

/**
 * A `Delete` of a resource that the program still has is a replacement's. If no `Diff` was asked about that
 * object, as under `--replace`, this is the first call that shows both its state and the new inputs.
 */
async function decideUndiffed(
  resource: Resource,
  outputs: PropertyMap,
  oldInputs: PropertyMap,
): Promise<Decision | undefined> {
  const { session, urn } = resource;
  const inputs = session.history.checkedInputs(urn);
  if (!inputs || session.history.wasAskedAbout(urn, outputs)) return undefined;
  // A generated name is new because of the replacement, and is no change of the program's.
  const ignore = hasGeneratedName(inputs) ? [["name"]] : [];
  try {
    const { action, details } = await describeChange(
      resource,
      { outputs, oldInputs, inputs, ignoreChanges: [] },
      ignore,
    );
    return action === "update" ? details?.ifRequested("delete") : undefined;
  } catch (error) {
    const stops = error instanceof DiagnosticsError ? error.diagnostics.filter(isRuled) : [];
    if (stops.length === 0) throw error;
    return { kind: "deny", reasons: stops.map(({ reason }): Reason => reason) };
  }
}

/** The last word before any delete. It throws if the policy denies it. */
export async function guardDelete(
  resource: Resource,
  old: Value,
  outputs: PropertyMap,
  oldInputs: PropertyMap,
): Promise<"delete" | "forget"> {
  const { policy, programNames, session, type, urn } = resource;
  const rules = rulesFor(policy.rules, type);
  if (rules.length === 0) return "delete";
  const maySpare = rules.some(({ action, changes }) => changes.length > 0 && action !== "replace");
  const { kind, reasons } =
    (maySpare && (await decideUndiffed(resource, outputs, oldInputs))) ||
    decide(policy, { type, address: urn, old, new: null, action: "delete", stage: "delete", changed: [], forcing: [] });
  if (kind === "deny")
    throw new UserError([...reasons.map((reason) => programNames.explain(reason)), STILL_STORED].join("\n"));
  for (const reason of ofKind(reasons, "forget", "warn", "lifted")) session.log.info(programNames.explain(reason), urn);
  return kind === "forget" ? "forget" : "delete";
}
