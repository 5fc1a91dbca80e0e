// An `import` block may give a second address to an object that the state already has. A delete at either address
// is then the end of it, so the import counts as a move.
import type { PlannedResource } from "../../check/plan.js";
import { childAt } from "../../values/value.js";

/** An ID is often unique only within an account or a region, which these tell. */
const IDENTITY = ["id", "arn", "self_link", "region", "project"];

function identityOf({ change: { type, old } }: PlannedResource): string | undefined {
  const texts = IDENTITY.map((name) => childAt(old, name)).map((value) => (typeof value === "string" ? value : ""));
  // Every `random_password` has the ID "none".
  return texts[0] === "" || texts[0] === "none" ? undefined : JSON.stringify([type, ...texts]);
}

export function withImportsAsMoves(resources: PlannedResource[], imported: ReadonlySet<string>): PlannedResource[] {
  if (imported.size === 0) return resources;
  const isImported = ({ change }: PlannedResource): boolean => imported.has(String(change.address));
  const stored = resources.filter((each) => !isImported(each));
  const addresses = new Map(stored.map((each) => [identityOf(each), each.change.address]));
  addresses.delete(undefined);
  return resources.map((resource) => {
    const previousAddress = isImported(resource) ? addresses.get(identityOf(resource)) : undefined;
    return previousAddress ? { ...resource, change: { ...resource.change, previousAddress } } : resource;
  });
}
