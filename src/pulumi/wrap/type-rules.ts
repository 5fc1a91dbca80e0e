import type { Action, RuleReason } from "../../lifecycle/reason.js";
import { rulesForLoneCreate } from "../../policy/create.js";
import { decide } from "../../policy/decide.js";
import { type IgnoreMatch, isIgnoreRule, matchIgnores } from "../../policy/ignored.js";
import { matchRules } from "../../policy/match.js";
import type { Decision, Policy, ResourceChange } from "../../policy/model.js";
import { couldStop } from "../../policy/possible.js";
import { ofKind } from "../../policy/reasons.js";
import { isObjectRule, type Rule } from "../../rules/rule.js";
import { parseUrn } from "../../text/urn.js";
import { backstopFor, optionsFor } from "../gate/backstop.js";
import type { Mapping } from "../mapping/mapping.js";
import { withTerraformNames } from "../mapping/translate.js";

/** The rules that are about one Pulumi token, in either vocabulary, and the way from them to the policy. */
export class TypeRules {
  constructor(
    readonly list: readonly Rule[],
    private readonly mapping?: Mapping,
    /** Where a rule in Terraform's names stops the run if the mapping cannot carry it. */
    private readonly mustFit: "always" | "where-it-matters" = "always",
  ) {}

  #inputs(change: ResourceChange): [Policy, ResourceChange] {
    const { list: rules, mapping } = this;
    const policy = { rules, workspace: parseUrn(change.address ?? "").stack, ...optionsFor(change.address ?? "") };
    const fate = { isDeleted: change.action !== "change" || change.forcing.length > 0, allowed: policy.allowed };
    const matters = (rule: Rule): boolean =>
      this.mustFit === "always" || rule.action === "replace" || couldStop(rule, change, fate);
    return [policy, mapping ? withTerraformNames(rules.filter(matters), mapping, change) : change];
  }

  /** As for the gate's check, the replacement of a retained resource is only a change. */
  decide(change: ResourceChange): Decision {
    const { address = "", action, stage } = change;
    const stays =
      stage === "plan" && ["change", "requested"].includes(action) && backstopFor(address)?.isRetained(address);
    return decide(...this.#inputs(stays ? { ...change, action: "change", forcing: [] } : change));
  }

  /** For a replacement that the engine makes by itself. No plan can forget its old object, but its `Delete` can. */
  decideRequested(change: ResourceChange): Decision {
    const planned = this.decide(change);
    return planned.kind === "deny" ? this.decide({ ...change, stage: "delete" }) : planned;
  }

  /** For a create that the gate's preview lacked. */
  decideCreate(change: ResourceChange): Decision {
    const rules = new TypeRules(rulesForLoneCreate(this.list), this.mapping, this.mustFit);
    return rules.decide({ ...change, action: "create", old: null, changed: [] });
  }

  get mayKeep(): boolean {
    return this.list.some(({ action }) => action === "keep");
  }

  keeps(change: ResourceChange): RuleReason[] {
    if (!this.mayKeep) return [];
    return ofKind(matchRules(...this.#inputs(change)), "keep");
  }

  get mayIgnore(): boolean {
    return this.list.some(isIgnoreRule);
  }

  /** Whether what is ignored may depend on more than the inputs: on an output, or on the URN that an alias leaves. */
  get ignoresByState(): boolean {
    const deciding = this.list.slice(0, this.list.findLastIndex(isIgnoreRule) + 1);
    return deciding.some(({ condition, addresses }) => Boolean(condition?.reads.length) || addresses.length > 0);
  }

  ignores(change: ResourceChange): IgnoreMatch[] {
    return matchIgnores(...this.#inputs(change));
  }

  /** The top-level properties that a condition may read, in Pulumi's names. */
  propertiesRead(token: string): string[] {
    const names = this.list.flatMap(({ condition }) => condition?.reads.map(([name]) => String(name)) ?? []);
    const shape = this.mapping?.resource(token)?.shape;
    const fields = shape?.kind === "object" ? shape.fields : [];
    return [...names, ...fields.filter(({ name }) => names.includes(name)).map(({ property }) => property)];
  }

  /** Without the rules with `change` that have these actions. */
  without(...actions: Action[]): TypeRules {
    const list = this.list.filter((rule) => isObjectRule(rule) || !actions.includes(rule.action));
    return new TypeRules(list, this.mapping, this.mustFit);
  }

  /** The rules that an alias could take an object away from, or bring it under. */
  get rulesWithAddress(): Rule[] {
    return this.list.filter((rule) => rule.action !== "warn" && rule.addresses.length > 0);
  }
}
