// The deletes that no plan of a provider leads to: those that the engine decides on by itself, and tells nobody of.
// Each function is a call that gives one away (pkg/resource/deploy/step_generator.go), and asks the policy about it.
import { rulesForLoneCreate } from "../../policy/create.js";
import { decide } from "../../policy/decide.js";
import type { Decision, ResourceChange } from "../../policy/model.js";
import { ofKind } from "../../policy/reasons.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { toConfig } from "../../projection/to-config.js";
import { rulesFor } from "../../rules/rule.js";
import { mapFields } from "../../schema/walk.js";
import { UNKNOWN, type Value } from "../../values/value.js";
import { backstopFor } from "../gate/backstop.js";
import type { Disposal } from "../protocol/delete-sequence.js";
import { describeChange } from "./describe-change.js";
import { hasGeneratedName } from "./generated-name.js";
import { storedUrn } from "./hidden-inputs.js";
import { refusal, report } from "./messages.js";
import type { Resource } from "./resource.js";

const BY_OPTION =
  "Pulumi was about to replace this resource for its `replaceOnChanges` option, and does not say for which change. " +
  "Remove the option, apply the changes one at a time, or put a `replace` rule first.";

const BY_ENGINE =
  "Pulumi was about to replace this resource for `replacementTrigger`, `replaceWith` or a change of provider.";

const STILL_STORED = "The old object was not deleted, and is still in the stack's state.";

/** What the policy says of a stored object apart from any change to its values. */
function decideObject(
  { policy, type, urn }: Resource,
  oldInputs: PropertyMap,
  change: Pick<ResourceChange, "old" | "new" | "action" | "stage">,
): Decision {
  return decide(policy, {
    ...change,
    type,
    address: urn,
    previousAddress: storedUrn(oldInputs),
    changed: [],
    forcing: [],
  });
}

/** A `Diff` whose old inputs were checked under another URN: an alias has moved the resource. */
export function reviewMove(resource: Resource, old: Value, oldInputs: PropertyMap): void {
  if ((storedUrn(oldInputs) ?? resource.urn) === resource.urn) return;
  const { kind, reasons } = decideObject(resource, oldInputs, { old, new: old, action: "change", stage: "plan" });
  if (kind === "deny") throw refusal(resource, reasons, { old, note: `It was ${storedUrn(oldInputs)}.` });
  report(resource, reasons, old);
}

/** A `Create` that the gate's preview lacked. One that follows a `Diff` or has old inputs is a replacement's. */
export function reviewCreate(resource: Resource, config: Value): void {
  const { policy, session, type, urn } = resource;
  const { history } = session;
  if (!backstopFor(urn)?.isUnpreviewed(urn) || history.diffOf(urn) || history.checkOf(urn)?.oldInputs.size) return;
  const lone = { ...resource, policy: { ...policy, rules: rulesForLoneCreate(rulesFor(policy.rules, type)) } };
  const { kind, reasons } = decideObject(lone, new Map(), { old: null, new: config, action: "create", stage: "plan" });
  if (kind === "deny") throw refusal(resource, reasons, {});
  report(resource, reasons, null);
}

/** A `Diff` of an object whose create failed halfway, which is replaced whatever has changed. */
export function reviewTainted(resource: Resource, old: Value, oldInputs: PropertyMap): void {
  const { kind, reasons } = decideObject(resource, oldInputs, { old, new: null, action: "delete", stage: "plan" });
  const note = "It would be replaced, because the last attempt to create it failed halfway.";
  if (kind === "deny") throw refusal(resource, reasons, { old, note });
  report(resource, reasons, old);
}

/** The old inputs are all there is to go by, so only a rule that surely denies counts. The rest is for `Delete`. */
function reviewUndiffedReplacement(resource: Resource, oldInputs: PropertyMap): void {
  const { shape } = resource;
  const old = mapFields(shape.block, toConfig(shape, oldInputs).config, (_, value) => value ?? UNKNOWN);
  const { reasons } = decideObject(resource, oldInputs, { old, new: null, action: "delete", stage: "plan" });
  const denials = ofKind(reasons, "deny");
  if (denials.length > 0) throw refusal(resource, denials, { note: BY_ENGINE });
  report(resource, ofKind(reasons, "warn", "lifted"), old);
}

/** A second `Check`, without old inputs: the engine is about to replace the resource. */
export function reviewReplacement(resource: Resource, oldInputs: PropertyMap): void {
  const { programNames, session, urn } = resource;
  const { action, details } = session.history.diffOf(urn) ?? {};
  if (!action && oldInputs.size > 0) reviewUndiffedReplacement(resource, oldInputs);
  if (action !== "update" || !details) return;

  const { edits, transition } = details;
  const { kind, reasons } = details.ifRequested("plan");
  if (kind === "deny") {
    const isAboutChange = reasons.some(({ paths }) => paths.length > 0);
    const note = isAboutChange ? BY_OPTION : "Pulumi was about to replace it for its `replaceOnChanges` option.";
    throw refusal(resource, reasons, { transition, note });
  }
  report(resource, reasons, transition.old);
  const which = edits.length > 1 ? "at least one of the changes" : "the change";
  const text = `Replaced by the program: \`replaceOnChanges\` matches ${which} to ${programNames.listed(edits)}.`;
  session.log.info(text, urn);
}

interface Replaced {
  readonly outputs: PropertyMap;
  readonly oldInputs: PropertyMap;
  readonly inputs: PropertyMap;
}

/** Under `--replace`, a delete that comes before the create leaves nothing for a later run to finish. */
function occasionOf({ session, urn }: Resource): "up" | "replace" {
  const { history } = session;
  return history.checkOf(urn)?.oldInputs.size === 0 && !history.listed.get(urn) ? "replace" : "up";
}

/**
 * A `Delete` of a resource that the program still has is a replacement's, of this run or an earlier one. If no `Diff`
 * was asked about that object, as under `--replace`, this is the first call that shows both its state and the new
 * inputs, which the rules with `change` need. Undefined if they have nothing to add.
 */
export async function reviewReplacedObject(resource: Resource, request: Replaced): Promise<Disposal | undefined> {
  const { policy, session, type, urn } = resource;
  const maySpare = rulesFor(policy.rules, type).some(
    ({ action, changes }) => changes.length > 0 && action !== "replace",
  );
  if (!maySpare || session.history.wasDiffed(urn, request.outputs)) return undefined;
  // A generated name is new because of the replacement, and is no change of the program's.
  const ignore = hasGeneratedName(request.inputs) ? [["name"]] : [];
  const context = { note: STILL_STORED, occasion: occasionOf(resource) };
  const { action, details } = await describeChange(resource, { ...request, ignoreChanges: [] }, ignore, context);
  if (!details) return undefined;
  const { transition } = details;
  if (action === "replace") {
    report(resource, ofKind(details.reasons, "warn", "lifted"), transition.old);
    return undefined;
  }
  const { kind, reasons } = details.ifRequested("delete");
  if (kind === "deny") throw refusal(resource, reasons, { ...context, transition });
  report(resource, ofKind(reasons, "forget", "warn", "lifted"), transition.old);
  return kind === "forget" ? "forget" : "delete";
}

/** The last word before any other delete. It throws if the policy denies it. */
export function reviewDelete(
  resource: Resource,
  old: Value,
  { oldInputs }: Pick<Replaced, "oldInputs">,
  hasProgram: boolean,
): Disposal {
  const { kind, reasons } = decideObject(resource, oldInputs, { old, new: null, action: "delete", stage: "delete" });
  const occasion = hasProgram ? occasionOf(resource) : "destroy";
  if (kind === "deny") throw refusal(resource, reasons, { old, note: STILL_STORED, occasion });
  report(resource, reasons, old);
  return kind === "forget" ? "forget" : "delete";
}
