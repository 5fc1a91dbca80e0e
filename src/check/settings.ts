// Tells an object's settings, such as a bucket's policy, from what merely uses it, such as a function that reads the
// bucket. Both depend on it, and no schema says which is which. So this goes by the types' names and by the IDs.
import { childAt, childrenOf } from "../values/value.js";
import { liesIn } from "./containers.js";
import { dependsOn, handlesOf, wordsIn } from "./links.js";
import type { PlannedResource } from "./plan.js";

/** `aws_s3_bucket` gives `s3_bucket`, and `aws:s3/bucketV2:BucketV2` gives `bucket`. */
function nounOf({ change: { type, terraform } }: PlannedResource): string {
  const own = terraform?.type ?? type;
  if (!own.includes(":")) return own.slice(own.indexOf("_") + 1);
  const name = own.slice(own.lastIndexOf(":") + 1).replace(/V\d+$/, "");
  return name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
}

/** An attribute of the child's is the parent's ID, name or ARN, and nothing more. */
export function namesParent(child: PlannedResource, parent: PlannedResource): string | undefined {
  const handles = handlesOf(parent.change.old);
  const found = [...childrenOf(child.change.old)].find(
    ([name, value]) => name !== "id" && name !== "name" && typeof value === "string" && handles.includes(value),
  );
  return found && String(found[0]);
}

/** As `aws_iam_role_policy` is to `aws_iam_role`, or with the parent's own ID, which two settings of one bucket share too. */
export function isSettingOf(child: PlannedResource, parent: PlannedResource): boolean {
  if (child.change.type === parent.change.type || namesParent(child, parent) === undefined) return false;
  if (`_${nounOf(child)}`.includes(`_${nounOf(parent)}_`)) return true;
  const id = childAt(child.change.old, "id");
  return id !== null && id === childAt(parent.change.old, "id") && dependsOn(child, parent);
}

/** A setting, what lies in the parent, or what has the parent's name in its ID. That is all in an Azure resource group. */
export function belongsTo(child: PlannedResource, parent: PlannedResource): boolean {
  if (isSettingOf(child, parent)) return true;
  if (child.change.type === parent.change.type || !dependsOn(child, parent)) return false;
  const id = childAt(child.change.old, "id");
  const words = wordsIn(id);
  const isInId =
    namesParent(child, parent) !== undefined && handlesOf(parent.change.old).some((each) => words.has(each));
  return isInId || liesIn(child, parent);
}
