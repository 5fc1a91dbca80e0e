// What every cell of the matrix shares: the rule that guards, and the proof that it did.
import { expect } from "vitest";

/**
 * Each road has two objects: `guarded_ROAD`, which the rule covers, and `open_ROAD`, which shows that the road does
 * lead to a delete. Both carry their side as the tag `side`.
 */
export const SIDES = ["guarded", "open"];

/** The rule picks its objects by their address or by their values. */
export function guardYaml(type: string, action: string, by: string) {
  const guard = by === "address" ? 'address: "*guarded_*"' : `resource: ${type}, if: 'old.tags.side == "guarded"'`;
  return `rules:\n  - { resource: ${type}, change: tags.mark, then: replace }\n  - { ${guard}, then: ${action} }\n`;
}

/** `deleted` are the names of the objects whose delete reached the service. */
export function expectOnlyOpenDeleted(deleted: string[], roads: string[]) {
  for (const road of roads) {
    expect.soft(deleted, `${road} leads to a delete`).toContain(`open_${road}`);
    expect.soft(deleted, `${road} is guarded`).not.toContain(`guarded_${road}`);
  }
  expect(deleted.filter((name) => name.startsWith("guarded"))).toEqual([]);
}
