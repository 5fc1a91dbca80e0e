import { keyOf } from "../values/equality.js";
import { pairMembers } from "../values/pairing.js";
import type { Path } from "../values/path.js";
import { childAt, childrenOf, isSet, isUnknown, itemsOf, unwrap, type Value } from "../values/value.js";

const fulfils = (planned: Value, actual: Value): boolean => departuresFromPlan(planned, actual).length === 0;

/** Members that were unknown in part may have merged, so a set can shrink, but each side must account for the other. */
function setFulfils(planned: readonly Value[], actual: readonly Value[]): boolean {
  if (actual.length > planned.length) return false;
  const likely = [...pairMembers(planned, actual)].filter(([from, to]) =>
    fulfils(planned[from] ?? null, actual[to] ?? null),
  );
  const [from, to] = [new Set(likely.map(([index]) => index)), new Set(likely.map(([, index]) => index))];
  return (
    planned.every((member, index) => from.has(index) || actual.some((other) => fulfils(member, other))) &&
    actual.every((other, index) => to.has(index) || planned.some((member) => fulfils(member, other)))
  );
}

/** The paths at which a result differs from a value that its plan knew. */
export function departuresFromPlan(plannedValue: Value, actualValue: Value, path: Path = []): Path[] {
  const [planned, actual] = [unwrap(plannedValue), unwrap(actualValue)];
  if (isUnknown(planned) || keyOf(planned) === keyOf(actual)) return [];
  if (isSet(planned) && isSet(actual)) return setFulfils(itemsOf(planned), itemsOf(actual)) ? [] : [path];
  const children = [...childrenOf(planned)];
  if (children.length === 0 || children.length !== [...childrenOf(actual)].length) return [path];
  return children.flatMap(([step, child]) => departuresFromPlan(child, childAt(actual, step), [...path, step]));
}
