// Which rules concern one resource, whether their conditions hold, and what lifts them.
import type { RuleReason } from "../lifecycle/reason.js";
import { isAboutType, isObjectRule, type Outcome, type Rule } from "../rules/rule.js";
import { overlap, type Path } from "../values/path.js";
import type { Value } from "../values/value.js";
import { type Address, coversAddress } from "./address.js";
import type { Policy, ResourceChange, View } from "./model.js";

const TRUE: Outcome = { kind: "true" };
const FALSE: Outcome = { kind: "false" };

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
  readonly #conditions = new Map<Rule, Outcome>();
  readonly #addresses: readonly Address[];

  constructor(
    readonly policy: Policy,
    readonly change: ResourceChange,
  ) {
    this.rules = rulesOfTypes(policy.rules, [change.type, ...(change.terraform ? [change.terraform.type] : [])]);
    this.#addresses = [change.address ?? [], change.previousAddress ?? []].flat();
  }

  /** The resource in the names that a rule is written in. */
  viewFor(rule: Rule): View & { path?(path: Path): Path } {
    const { terraform, type } = this.change;
    if (!terraform || !isAboutType(rule, terraform.type)) return this.change;
    return !isAboutType(rule, type) || readsTerraformNames(rule) ? terraform : this.change;
  }

  /** Whether a rule's address and condition hold. */
  holds(rule: Rule): Outcome {
    const atAddress = this.#atAddress(rule);
    if (atAddress === FALSE) return FALSE;
    const outcome = this.#conditions.get(rule) ?? this.#evaluate(rule);
    this.#conditions.set(rule, outcome);
    return outcome.kind === "false" || atAddress === TRUE ? outcome : atAddress;
  }

  /** What takes away a `deny`, `forbid` or `warn` for this resource, if anything does. */
  lift(rule: Rule, paths: readonly Path[]): RuleReason | undefined {
    if (rule.action !== "deny" && rule.action !== "forbid" && rule.action !== "warn") return undefined;
    if (this.isAllowed) return { kind: "lifted", rule, paths, by: undefined };
    if (rule.action === "forbid") return undefined;
    for (const earlier of this.rules) {
      if (earlier === rule) break;
      if (earlier.action !== "allow" || !isObjectRule(earlier)) continue;
      const outcome = this.holds(earlier);
      if (outcome.kind === "failed") return { ...outcome, rule: earlier, paths };
      const overrules = rule.depth > earlier.depth ? rule : undefined;
      if (outcome.kind === "true") return { kind: "lifted", rule, paths, by: earlier, overrules };
    }
    return undefined;
  }

  get isAllowed(): boolean {
    const { allowed = [] } = this.policy;
    return allowed.some((pattern) => this.#addresses.some((address) => coversAddress(pattern, address)));
  }

  /** Of a moved resource, a guard needs to cover only one address, and an `allow` both. */
  #atAddress({ addresses, action }: Rule): Outcome {
    if (addresses.length === 0) return TRUE;
    if (this.#addresses.length === 0) return { kind: "unavailable" };
    const isCovered = (address: Address): boolean => addresses.some(({ value }) => coversAddress(value, address));
    return (action === "allow" ? this.#addresses.every(isCovered) : this.#addresses.some(isCovered)) ? TRUE : FALSE;
  }

  /** A default may make a guard hold, but never takes one away, and never brings on a `replace`. */
  #evaluate(rule: Rule): Outcome {
    const { defaulted } = this.change;
    const view = this.viewFor(rule);
    const outcomeFor = (value: Value): Outcome =>
      rule.condition?.evaluate(view.old, value, this.policy.workspace) ?? TRUE;
    const seesDefaults = defaulted !== undefined && rule.action !== "replace";
    const withDefaults = seesDefaults ? outcomeFor(defaulted) : undefined;
    const without = withDefaults?.kind === "true" ? FALSE : outcomeFor(view.new);
    const outcome = withDefaults && (without.kind === "false" || rule.action === "allow") ? withDefaults : without;
    if (outcome.kind !== "undecided") return outcome;
    const masked = (this.change.masked ?? []).map((path) => view.path?.(path) ?? path);
    const isMasked = outcome.waitingFor.some((path) => masked.some((other) => overlap(path, other)));
    return isMasked ? { kind: "unavailable" } : outcome;
  }
}
