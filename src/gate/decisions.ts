// What the check has decided of each stored object, for the backstops to look up during the apply.

import { isTouched, type PlannedResource } from "../check/plan.js";
import { redacted } from "../check/redact.js";
import { forgottenIn } from "../check/report.js";
import { UserError } from "../errors/user-error.js";
import { type Address, coversAddress } from "../policy/address.js";
import type { RunOptions } from "../policy/options.js";
import { isObjectRule, rulesFor } from "../rules/rule.js";
import type { Checked } from "./engine.js";
import type { RulesInForce } from "./request.js";

/** An update is planned again when it is applied, with values that were unknown. So its backstop is told where it is. */
export interface CheckedUpdate {
  readonly address: Address;
  readonly previousAddress?: Address | undefined;
}

export interface CheckedDelete {
  readonly address: Address;
  /** Undefined if it is sensitive. */
  readonly id?: string | undefined;
  /** For the journal. Undefined also if it holds a copy of a sensitive value, as `user-${var.password}` does. */
  readonly shownId?: string | undefined;
  /** Whether the delete is sent, or left out. */
  readonly fate: "delete" | "forget";
}

/** By the engine's `keyOf`. It crosses to other processes as JSON. */
export interface Decisions {
  /** An update is decided again with these, under the address that `updates` has for it. */
  readonly options: RunOptions;
  readonly updates: Readonly<Record<string, CheckedUpdate>>;
  readonly deletes: Readonly<Record<string, CheckedDelete>>;
}

/** Whether a pattern covers a resource's address, and the one that it is moved from. */
const covers = (pattern: string, { change }: PlannedResource): boolean[] =>
  [change.address, change.previousAddress ?? change.address].map((address) => coversAddress(pattern, address));

/** Two objects can have one key, as two `time_sleep` with equal values do. They must then be treated alike. */
function byKey<T>(
  { planned }: Checked,
  resources: readonly PlannedResource[],
  treatmentOf: (resource: PlannedResource) => unknown,
  describe: (resource: PlannedResource) => T,
): Record<string, T> {
  const found = new Map<string, PlannedResource>();
  for (const resource of resources) {
    const key = planned.keyOf(resource);
    const twin = found.get(key);
    if (twin && treatmentOf(twin) !== treatmentOf(resource))
      throw new UserError(
        `${twin.change.address} and ${resource.change.address} are equal in every value, so their provider cannot tell ` +
          "them apart, and the rules treat them differently. Nothing was applied.\n  Apply one at a time, with `-target`.",
      );
    found.set(key, resource);
  }
  return Object.fromEntries([...found].map(([key, resource]) => [key, describe(resource)]));
}

/** Of a plan that nothing denies. */
export function decisionsOf(checked: Checked, { ruleSet: { rules }, options }: RulesInForce): Decisions {
  const { planned, report } = checked;
  // An object whose changes are all ignored is still planned again, if what is sensitive in it changes.
  const ignored = new Set(report.changes.flatMap(({ resource, outcome }) => (outcome === "ignored" ? resource : [])));
  const touched = planned.plan.resources.filter(
    (each) => (isTouched(each) || ignored.has(each)) && planned.isBehindSpandrel(each),
  );
  const flagsOf = (resource: PlannedResource): boolean[] =>
    [options.allowed, options.allowedChanges].map((patterns) =>
      patterns.some((pattern) => covers(pattern, resource).includes(true)),
    );
  const reachOf = (resource: PlannedResource): string => {
    const own = rulesFor(rules, resource.change.type);
    if (own.every(isObjectRule)) return "";
    const reach = own.map(({ addresses }) => addresses.map(({ value }) => covers(value, resource)));
    return JSON.stringify([flagsOf(resource), reach]);
  };
  const forgotten = new Set(forgottenIn(report));
  const fateOf = (resource: PlannedResource): CheckedDelete["fate"] => (forgotten.has(resource) ? "forget" : "delete");

  const updated = touched.filter(({ cause }) => cause === undefined);
  const deleted = touched.filter(({ cause }) => cause !== undefined);
  return {
    options,
    updates: byKey(checked, updated, reachOf, (resource) => {
      const { address, previousAddress } = resource.change;
      return { address, previousAddress };
    }),
    deletes: byKey(checked, deleted, fateOf, (resource) => ({
      address: resource.change.address,
      id: resource.id,
      shownId: redacted(resource).id,
      fate: fateOf(resource),
    })),
  };
}
