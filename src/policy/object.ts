// What the rules without `change` say of a delete, and of a move.
import type { RuleReason } from "../lifecycle/reason.js";
import { isDefaultPack } from "../rules/locate.js";
import { isObjectRule, type Rule } from "../rules/rule.js";
import type { Address } from "./address.js";
import { withFinals } from "./final.js";
import { ofKind, warningOf } from "./reasons.js";
import { Scope } from "./scope.js";

/** Whether a rule stops a delete or leaves it out. An object to which such a rule applies is called guarded. */
const guardsObject = (rule: Rule): boolean =>
  isObjectRule(rule) && (rule.action === "deny" || rule.action === "forget");

/** The inherited rule that would have decided this delete otherwise. */
function overruled(scope: Scope, rule: Rule): Rule | undefined {
  const next = scope.rules.find(
    (other) => other.depth > rule.depth && guardsObject(other) && scope.holds(other).kind === "true",
  );
  return next?.action === rule.action ? undefined : next;
}

/**
 * The default packs warn where a lock or a backup plan comes to an end. Many are replaced for any edit, as a backup
 * selection is when it gains a database, and then the successor carries on.
 */
const isCarriedOn = ({ change }: Scope, { action, onlyWarns, file }: Rule): boolean =>
  action === "warn" && !onlyWarns && change.new !== null && change.forcing.length > 0 && isDefaultPack(file);

function matchInOrder(scope: Scope): RuleReason[] {
  const noted: RuleReason[] = [];
  for (const rule of scope.rules) {
    if (!isObjectRule(rule) || rule.action === "allow" || isCarriedOn(scope, rule)) continue;
    const truth = scope.holds(rule);
    if (truth.kind === "false") continue;
    const note = scope.lift(rule, []) ?? warningOf(rule, truth, []);
    if (note?.kind === "failed") return [note];
    if (note) noted.push(note);
    else if (truth.kind === "failed") return [{ ...truth, rule, paths: [] }];
    else if (truth.kind === "true")
      return [...noted, { kind: rule.action, rule, paths: [], overrules: overruled(scope, rule) }];
    else return [...noted, { kind: "unknown", rule, paths: [], waitingFor: [], candidates: [rule] }];
  }
  return noted;
}

/** The rules that match, up to the first `deny` or `forget` that nothing lifts. */
export const matchObject = (scope: Scope): RuleReason[] => withFinals(scope, matchInOrder);

function matchMoveInOrder(scope: Scope): RuleReason[] {
  const { policy, change, finalIn } = scope;
  const { address, previousAddress, type, previousType = type } = change;
  const { rules, workspace } = policy;
  const matchesAt = (place: { address: Address | undefined; type: string }): RuleReason[] =>
    matchInOrder(new Scope({ rules, workspace }, { ...change, ...place, previousAddress: undefined }, finalIn));
  const [old, now] = [matchesAt({ address: previousAddress, type: previousType }), matchesAt({ address, type })];
  const [before, after] = [old, now].map((matches) => matches.find(({ kind }) => kind !== "lifted" && kind !== "warn"));
  if (after?.kind === "deny" || after?.kind === "forget") return [];
  // `check` without `--workspace` cannot evaluate `if: workspace == "prod"`. If that same rule covers both addresses,
  // the move changes nothing, so let it pass.
  if (after && after.rule === before?.rule) return [];
  if (before) {
    const { rule } = before;
    return [
      scope.liftingFlag(rule) ? { kind: "lifted", rule, paths: [], by: undefined } : { kind: "move", rule, paths: [] },
    ];
  }
  const warnings = ofKind(now, "warn").length > 0 ? [] : ofKind(old, "warn");
  return warnings.flatMap(({ rule }) =>
    scope.liftingFlag(rule) ? [] : { kind: "warn", rule, paths: [], isMove: true },
  );
}

/**
 * With a `deny` on `module.db`, a move from `module.db.x_db.a` to `x_db.a` deletes nothing. But the next run could
 * delete the object, so the move is denied.
 */
export function matchMove(scope: Scope): RuleReason[] {
  const { address, previousAddress = address } = scope.change;
  return previousAddress === address ? [] : withFinals(scope, matchMoveInOrder);
}
