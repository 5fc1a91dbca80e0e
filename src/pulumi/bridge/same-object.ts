import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange } from "../../lifecycle/plan.js";
import type { Instance } from "../../lifecycle/provider.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { idOf, isPlaceholderId } from "./outputs.js";
import { configOf, type Resource } from "./resource.js";

/**
 * Whether the object that is to be deleted is the one that this run has just put in its place. `--replace` creates
 * first, and many a create overwrites what has the same name; some engines import an object again and then delete it.
 */
export async function isOwnSuccessor(resource: Resource, prior: Instance, outputs: PropertyMap): Promise<boolean> {
  const { session, type, unruled, urn } = resource;
  const successor = session.history.successorOf(urn);
  const inputs = session.history.checkedInputs(urn);
  if (!successor || !inputs || successor.id !== idOf(resource, prior.state)) return false;
  // After a `Diff`, it was the program, a rule or a new name that chose the order.
  if (successor.origin === "create" && (isPlaceholderId(successor.id) || session.history.wasAskedAbout(urn, outputs)))
    return false;
  // An ID need not be unique: that of a file is its content's hash.
  try {
    const plan = await planChange(unruled, prior, { type, config: configOf(resource, inputs), ignore: [] }, () => {});
    return plan.action !== "replace";
  } catch (error) {
    if (error instanceof DiagnosticsError) return true;
    throw error;
  }
}
