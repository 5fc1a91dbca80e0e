// Which rules concern one resource, whether their conditions hold, and what lifts them.

import type { CitedRule, RuleReason } from "../lifecycle/reason.js";
import { isDefaultPack } from "../rules/locate.js";
import { isAboutType, isIncluded, isObjectRule, type Rule, type Truth } from "../rules/rule.js";
import { overlap, type Path } from "../values/path.js";
import { UNKNOWN, type Value } from "../values/value.js";
import { type Address, coversAddress } from "./address.js";
import type { Policy, ResourceChange, View } from "./model.js";
import type { AllowFlag } from "./options.js";
import { isForbid } from "./reasons.js";

const TRUE: Truth = { kind: "true" };
const FALSE: Truth = { kind: "false" };

/**
 * Say that the tag `env` is changed from `prod` to `dev` outside the engine. A `deny` on `prod` still holds, and an
 * exemption for `dev` does not. A condition that reads `new` is about the edit, which starts from the refreshed object.
 * The default packs ask what would really be lost, so a protection that was turned off by hand is off.
 */
export function goesByStored(rule: Rule): boolean {
  const { condition, action } = rule;
  if (isDefaultPack(rule.file) || !condition) return false;
  if (condition.variables.some((name) => name !== "old" && name !== "workspace")) return false;
  return ["deny", "forbid", "warn", "allow"].includes(action) || (action === "forget" && isObjectRule(rule));
}

/** A plan has thousands of resources and few types. An entry goes with its list of rules. */
const rulesByType = new WeakMap<readonly Rule[], Map<string, Rule[]>>();

function rulesOfTypes(rules: readonly Rule[], types: readonly string[]): Rule[] {
  const known = rulesByType.get(rules) ?? new Map<string, Rule[]>();
  const found = known.get(types.join()) ?? rules.filter((rule) => types.some((type) => isAboutType(rule, type)));
  rulesByType.set(rules, known.set(types.join(), found));
  return found;
}

/** Only Terraform's names have underscores. */
const readsTerraformNames = ({ changes, condition }: Rule): boolean =>
  [...changes.map(({ value }) => value), ...(condition?.reads ?? [])].some(([name]) => String(name).includes("_"));

/** The rules as they bear on one resource, for the length of one decision. Each condition is evaluated once. */
export class Scope {
  /** Those of the resource's type, in order. */
  readonly rules: readonly Rule[];
  readonly #conditions = new Map<Rule, Truth>();
  readonly #addresses: readonly Address[];

  #finals: readonly Scope[] | undefined;

  /** With `finalIn`, it has only the rules of that file. */
  constructor(
    readonly policy: Policy,
    readonly change: ResourceChange,
    readonly finalIn?: string,
  ) {
    const rules = rulesOfTypes(policy.rules, [change.type, ...(change.terraform ? [change.terraform.type] : [])]);
    this.rules = finalIn === undefined ? rules : rules.filter((rule) => rule.finalIn === finalIn);
    this.#addresses = [change.address ?? [], change.previousAddress ?? []].flat();
  }

  /** The same under each `final` file alone, where no nearer rule can come first. The farthest file is the first. */
  get finals(): readonly Scope[] {
    this.#finals ??= [...new Set(this.rules.flatMap(({ finalIn }) => finalIn ?? []))]
      .map((file) => new Scope(this.policy, this.change, file))
      .reverse();
    return this.#finals;
  }

  /** The resource in the names that a rule is written in. */
  viewFor(rule: Rule): View & { path?(path: Path): Path } {
    const { terraform, type } = this.change;
    if (!terraform || !isAboutType(rule, terraform.type)) return this.change;
    return !isAboutType(rule, type) || readsTerraformNames(rule) ? terraform : this.change;
  }

  /** Whether a rule's address and condition hold. */
  holds(rule: Rule): Truth {
    const atAddress = this.#atAddress(rule);
    if (atAddress === FALSE) return FALSE;
    const truth = this.#conditions.get(rule) ?? this.#evaluate(rule);
    this.#conditions.set(rule, truth);
    return truth.kind === "false" || atAddress === TRUE ? truth : atAddress;
  }

  /** What takes away a `deny`, `forbid` or `warn` for this resource, if anything does. */
  lift(rule: Rule, paths: readonly Path[]): RuleReason | undefined {
    if (rule.action !== "deny" && rule.action !== "forbid" && rule.action !== "warn") return undefined;
    const flag = this.liftingFlag(rule);
    if (flag) return { kind: "lifted", rule, paths, by: undefined, flag };
    if (isForbid(rule)) return undefined;
    for (const earlier of this.rules) {
      if (earlier === rule) break;
      if (earlier.action !== "allow" || !isObjectRule(earlier)) continue;
      if (rule.finalIn !== undefined && earlier.finalIn !== rule.finalIn) continue;
      const truth = this.holds(earlier);
      if (truth.kind === "failed") return { ...truth, rule: earlier, paths };
      const overrules = rule.depth > earlier.depth ? rule : undefined;
      if (truth.kind === "true") return { kind: "lifted", rule, paths, by: earlier, overrules };
    }
    return undefined;
  }

  /** The flag that lifts a rule for this resource, if one does. */
  liftingFlag(rule: CitedRule): AllowFlag | undefined {
    const { allowed = [], allowedChanges = [] } = this.policy;
    const coversThis = (pattern: string): boolean => this.#addresses.some((address) => coversAddress(pattern, address));
    if (rule.finalIn !== undefined && !this.policy.liftsFinal) return undefined;
    if (allowed.some(coversThis)) return "--allow";
    return isForbid(rule) && allowedChanges.some(coversThis) ? "--allow-change" : undefined;
  }

  /** While `a.old` moves to `a.new`, a `deny` on either address holds, and an `allow` must cover both. */
  #atAddress({ addresses, action }: Rule): Truth {
    if (addresses.length === 0) return TRUE;
    if (this.#addresses.length === 0) return { kind: "unavailable" };
    const isCovered = (address: Address): boolean => addresses.some(({ value }) => coversAddress(value, address));
    return (action === "allow" ? this.#addresses.every(isCovered) : this.#addresses.some(isCovered)) ? TRUE : FALSE;
  }

  /** Where the workspace is never given, the denials and warnings of an include with `if` hold. */
  #evaluate(rule: Rule): Truth {
    const included = isIncluded(rule, this.policy.workspace);
    if (included.kind === "false") return FALSE;
    const isAssumed = included.kind === "unavailable" && ["deny", "forbid", "warn"].includes(rule.action);
    const own = this.#evaluateStored(rule) ?? this.#evaluateOwn(rule);
    return included.kind === "true" || isAssumed || own.kind === "false" ? own : included;
  }

  #evaluateStored(rule: Rule): Truth | undefined {
    const { stored, new: proposed } = this.viewFor(rule);
    if (stored === undefined || !goesByStored(rule)) return undefined;
    const truth = rule.condition?.evaluate(stored, proposed, this.policy.workspace);
    return truth?.kind === (rule.action === "allow" ? "false" : "true") ? truth : undefined;
  }

  /**
   * Say that `size` is taken out of the configuration, and the provider's default is 8. Then `new.size == 8` holds for a
   * `deny`, and so does `!has(new.size)`. An `allow` sees only the 8, and a `replace` only the null. The default packs
   * see only the 8 too, as they do in a checked plan: a line that is taken out loses nothing if its default is longer.
   */
  #evaluateOwn(rule: Rule): Truth {
    const { defaulted, others, action } = this.change;
    const view = this.viewFor(rule);
    // An `allow` with `change: "*"` is held against a create too, and may read `old`.
    const old = action === "create" ? UNKNOWN : view.old;
    const truthFor = (value: Value): Truth =>
      rule.condition?.evaluate(old, value, this.policy.workspace, others) ?? TRUE;
    const seesDefaults = defaulted !== undefined && rule.action !== "replace";
    const withDefaults = seesDefaults ? truthFor(defaulted) : undefined;
    const without = withDefaults?.kind === "true" ? FALSE : truthFor(view.new);
    // `new.size < old.size` fails on the null. An `ignore` guards nothing, so the answer for the 8 will do.
    const isMoot = without.kind === "false" || (without.kind === "failed" && rule.action === "ignore");
    const truth =
      withDefaults && (isMoot || rule.action === "allow" || isDefaultPack(rule.file)) ? withDefaults : without;
    if (truth.kind !== "undecided") return truth;
    const masked = (this.change.masked ?? []).map((path) => view.path?.(path) ?? path);
    const isMasked = truth.waitingFor.some((path) => masked.some((other) => overlap(path, other)));
    return isMasked ? { kind: "unavailable" } : truth;
  }
}
