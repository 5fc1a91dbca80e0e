import { cite } from "../../policy/explain.js";
import { matchesGlob } from "../../schema/glob.js";
import { formatPath, type Pattern } from "../../values/path.js";
import { covers } from "../cover.js";
import { type Rule, rulesFor } from "../rule.js";
import type { Fault } from "./fit.js";

const holdsWhenever = ({ condition }: Rule, later: Rule): boolean =>
  condition === undefined || condition.text === "true" || condition.text === later.condition?.text;

/** The earlier rules that between them decide this path for every type; none if it is ever left to `rule`. */
function deciders(earlier: readonly Rule[], rule: Rule, types: readonly string[], path: Pattern): Rule[] {
  const able = earlier.filter(
    (each) => holdsWhenever(each, rule) && each.changes.some(({ value }) => covers(value, path)),
  );
  const found = types.map((type) => rulesFor(able, type)[0]);
  return found.every((each) => each !== undefined) ? [...new Set(found)] : [];
}

/** The parts of a rule that can never decide, since an earlier rule always does. `names` are the known types. */
export function shadowFaults(earlier: readonly Rule[], rule: Rule, names: readonly string[]): Fault[] {
  // Read as a name, a wildcard is matched only by a wider one.
  const types = rule.resources.flatMap(({ value }) => {
    const matching = value.includes("*") ? names.filter((name) => matchesGlob(value, name)) : [];
    return matching.length > 0 ? matching : [value];
  });
  const rivals = rulesFor(earlier, types[0] ?? "").length > 0 ? earlier : [];
  const shadowed = rule.changes
    .map((change) => ({ ...change, by: deciders(rivals, rule, types, change.value) }))
    .filter(({ by }) => by.length > 0);
  const advice = (by: readonly Rule[]): string =>
    `is shadowed by ${[...new Set(by)].map(cite).join(" and ")}, which always decides first. Move it up, or remove it.`;
  if (shadowed.length === rule.changes.length)
    return [{ line: rule.line, text: `the rule ${advice(shadowed.flatMap(({ by }) => by))}` }];
  return shadowed.map(({ value, line, by }) => ({ line, text: `the rule's \`${formatPath(value)}\` ${advice(by)}` }));
}
