// What the rules with `create` say of a new object.
import type { RuleReason } from "../lifecycle/reason.js";
import type { Rule } from "../rules/rule.js";
import { ANY, distinct, type Path } from "../values/path.js";
import { withFinals } from "./final.js";
import { warningOf } from "./reasons.js";
import type { Scope } from "./scope.js";

const isAboutCreates = ({ isCreate, action, changes }: Rule): boolean =>
  isCreate || (action === "allow" && changes.some(({ value }) => value.length === 1 && value[0] === ANY));

/**
 * For a create that no plan has shown: the rules on its type, up to the first that asks what else the plan has. That
 * one cannot be answered, and might have decided.
 */
export function rulesForLoneCreate(rules: readonly Rule[]): Rule[] {
  const about = rules.filter(isAboutCreates);
  const end = about.findIndex(({ condition }) =>
    condition?.variables.some((name) => name === "created" || name === "existing"),
  );
  return end < 0 ? about : about.slice(0, end);
}

/** The attributes that the condition reads, so that a message can give their values. */
const attributesOf = ({ condition }: Rule): Path[] =>
  distinct((condition?.reads ?? []).flatMap(([name]) => (typeof name === "string" ? [[name]] : [])));

/** The `forbid` that an `allow` comes before. Where there is none, the `allow` is not worth a word. */
function liftedBy(scope: Scope, allow: Rule): RuleReason[] {
  const rule = scope.rules
    .slice(scope.rules.indexOf(allow))
    .find((each) => each.isCreate && each.action !== "allow" && scope.holds(each).kind === "true");
  if (!rule || (rule.finalIn !== undefined && rule.finalIn !== allow.finalIn)) return [];
  return [
    {
      kind: "lifted",
      rule,
      paths: attributesOf(rule),
      by: allow,
      overrules: rule.depth > allow.depth ? rule : undefined,
    },
  ];
}

function matchInOrder(scope: Scope): RuleReason[] {
  const noted: RuleReason[] = [];
  for (const rule of scope.rules.filter(isAboutCreates)) {
    const truth = scope.holds(rule);
    const paths = attributesOf(rule);
    if (truth.kind === "false") continue;
    // Much of a new object is unknown, and no backstop looks again at a create that a plan has shown.
    if (truth.kind === "undecided" && (rule.unknown !== "deny" || rule.action === "allow")) continue;
    if (truth.kind === "unavailable" && rule.action === "allow") continue;
    const note = scope.lift(rule, paths) ?? warningOf(rule, truth, paths);
    if (note) noted.push(note);
    else if (truth.kind === "failed") return [{ ...truth, rule, paths }];
    else if (rule.action === "allow") return [...noted, ...liftedBy(scope, rule)];
    else if (truth.kind === "true") return [...noted, { kind: rule.action, rule, paths }];
    else {
      const waitingFor = truth.kind === "undecided" ? truth.waitingFor : [];
      return [...noted, { kind: "unknown", rule, paths, waitingFor, candidates: [rule] }];
    }
  }
  return noted;
}

/** The first rule that matches decides. A `warn` and a lifted rule are noted, and the search goes on. */
export const matchCreate = (scope: Scope): RuleReason[] => withFinals(scope, matchInOrder);
