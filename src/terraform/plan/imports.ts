// An `import` block may give a second address to an object that the state already has. A delete at either address
// is then the end of it, so the import counts as a move.
import { isJsonObject, valueOfJson } from "../../check/json-input.js";
import type { PlannedResource } from "../../check/plan.js";
import { childAt } from "../../values/value.js";
import { objectKey } from "./object-key.js";

/** Two objects are one if they share any of these. `identity` is the provider's own, which newer engines store. */
function marksOf({ change: { type, old } }: PlannedResource, identity: unknown): string[] {
  const textOf = (name: string): string => {
    const value = childAt(old, name);
    return typeof value === "string" ? value : "";
  };
  const names = ["id", "arn", "self_link"].map(textOf);
  // Every `random_password` has the ID "none".
  if (names[0] === "none") return [];
  // An ID is often unique only within a region or a project. `aws_s3tables_table_policy` has no name of its own at all.
  const own = names.some(Boolean)
    ? JSON.stringify([type, names, textOf("region"), textOf("project")])
    : objectKey(type, old);
  const hasIdentity = isJsonObject(identity) && Object.values(identity).some((part) => part !== null);
  return hasIdentity ? [own, objectKey(`identity of ${type}`, valueOfJson(identity))] : [own];
}

/** `identities` are by address, as the plan's JSON has them. */
export function withImportsAsMoves(
  resources: PlannedResource[],
  imported: ReadonlySet<string>,
  identities: ReadonlyMap<unknown, unknown>,
): PlannedResource[] {
  if (imported.size === 0) return resources;
  const isImported = ({ change }: PlannedResource): boolean => imported.has(change.address);
  const marks = (resource: PlannedResource): string[] => marksOf(resource, identities.get(resource.change.address));
  const stored = resources.filter((each) => !isImported(each));
  const addresses = new Map(stored.flatMap((each) => marks(each).map((mark) => [mark, each.change.address])));
  return resources.map((resource) => {
    const previousAddress =
      isImported(resource) &&
      marks(resource)
        .map((mark) => addresses.get(mark))
        .find(Boolean);
    return previousAddress ? { ...resource, change: { ...resource.change, previousAddress } } : resource;
  });
}
