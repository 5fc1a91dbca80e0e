// Where what the two engines did to one resource differs. Each function gives a sentence, or undefined.
import { inspect, isDeepStrictEqual } from "node:util";

const show = (value) => inspect(value, { depth: null, breakLength: Infinity, compact: true });
const entriesOf = (value) => new Map(value instanceof Map ? value : Object.entries(value));
const isTree = (value) => typeof value === "object" && value !== null;

export function firstDifference(path, tofu, ours) {
  if (isDeepStrictEqual(tofu, ours)) return undefined;
  if (isTree(tofu) && isTree(ours)) {
    const [left, right] = [entriesOf(tofu), entriesOf(ours)];
    const key = [...left.keys()].find((own) => !isDeepStrictEqual(left.get(own), right.get(own)));
    if (left.size === right.size && right.has(key))
      return firstDifference(`${path}.${key}`, left.get(key), right.get(key));
  }
  return `${path} differs\n  OpenTofu: ${show(tofu)}\n  Spandrel: ${show(ours)}`;
}

/** The engines plan the same step a different number of times, and Pulumi's previews do not ask about a delete. */
export function distinctPlans(calls) {
  const plans = calls
    .filter(({ operation, config }) => operation === "plan" && config !== null)
    .map(({ config, prior, proposed, private: bytes }) => ({ config, prior, proposed, ...(prior && { bytes }) }));
  const distinct = [...new Map(plans.map((plan) => [JSON.stringify(plan), plan])).values()];
  return { update: distinct.filter(({ prior }) => prior), create: distinct.filter(({ prior }) => !prior) };
}

/** The calls that do something, in order. */
function effects({ action, calls }, withheld) {
  return calls.flatMap((call) => {
    if (call.operation === "plan") return [];
    // OpenTofu deletes a replaced object with the private bytes that were planned for its successor.
    if (call.config === null) return action === "replace" ? { ...call, private: undefined } : call;
    return {
      ...call,
      config: Object.fromEntries(Object.entries(call.config).filter(([name]) => !withheld.includes(name))),
    };
  });
}

/** The fields in which an edit may have been ignored by now. Pulumi's engine gives a plugin their old inputs. */
export function withheldFields({ fields, ignore, rounds }, round) {
  const isIgnored = (name) => ignore === "all" || ignore.some(([first]) => first === name);
  const wasEdited = (name) =>
    new Set(
      rounds
        .slice(0, round + 1)
        .flatMap(({ applied, previewed = applied }) => [applied.get(name), previewed.get(name)]),
    ).size > 1;
  return fields.map(({ name }) => name).filter((name) => isIgnored(name) && wasEdited(name));
}

export function compareRuns(tofu, ours, withheld) {
  if (Boolean(tofu.error) !== Boolean(ours.error)) return firstDifference("error", tofu.error, ours.error);
  const [theirPlans, ourPlans] = [tofu, ours].map(({ calls }) => distinctPlans(calls));
  return (
    firstDifference("action", tofu.action, ours.action) ??
    firstDifference("update plans", theirPlans.update, ourPlans.update) ??
    // Spandrel may also plan a create as a precaution.
    firstDifference("create plans", theirPlans.create, theirPlans.create.length > 0 ? ourPlans.create : []) ??
    firstDifference("calls", effects(tofu, withheld), effects(ours, withheld))
  );
}

/** Whether both replace, and the new objects differ in withheld fields alone. */
export function replacesWithOldInputs(tofu, ours, withheld) {
  if (tofu.action !== "replace" || ours.action !== "replace") return false;
  const [theirs, own] = [tofu, ours].map(({ calls }) => distinctPlans(calls));
  const [left, right] = [theirs, own].map(({ create }) => create[0].config);
  const differing = Object.keys(left).filter((name) => !isDeepStrictEqual(left[name], right[name]));
  return (
    isDeepStrictEqual(theirs.update, own.update) &&
    differing.length > 0 &&
    differing.every((name) => withheld.includes(name))
  );
}
