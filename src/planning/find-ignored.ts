// What the `ignore` rules make of one configuration, in the terms of the engine's own `ignore_changes`.
import { isArgument } from "../lifecycle/edits.js";
import { ignoreChanges, ignoreInPlan } from "../lifecycle/ignore.js";
import { normalizeState } from "../lifecycle/normalize.js";
import { type Planner, type PlanRequest, resourceSchema } from "../lifecycle/provider.js";
import type { RuleReason } from "../lifecycle/reason.js";
import { type IgnoreMatch, isIgnoreRule, matchIgnores, reasonsIn } from "../policy/ignored.js";
import type { Place, Policy } from "../policy/model.js";
import { merged, ofKind } from "../policy/reasons.js";
import { covers } from "../rules/cover.js";
import { rulesFor } from "../rules/rule.js";
import { changesBetween } from "../values/changes.js";
import { identical } from "../values/equality.js";
import { orderLike } from "../values/pairing.js";
import { ANY, distinct, formatPath, overlap, type Path, type Pattern } from "../values/path.js";
import { childrenOf, type Value } from "../values/value.js";
import { isRefusal } from "./probes.js";
import { realChanges, settled, withDefaults } from "./real-changes.js";
import { withoutSecretKeys } from "./response.js";

export interface Ignored {
  readonly patterns: readonly Pattern[];
  /** What may yet be ignored, once a value is known. */
  readonly inDoubt: readonly Pattern[];
  /** `ignore` for what the provider would have changed, and `undecided`. */
  readonly reasons: readonly RuleReason[];
  /** The rules that cannot be applied, or cannot wait. With any, there is no plan. */
  readonly stops: readonly RuleReason[];
}

const NOTHING: Ignored = { patterns: [], inDoubt: [], reasons: [], stops: [] };

/** A rule may leave positions out, and `ignore_changes` may not: `settings.tier` becomes `settings[*].tier`. */
function withPositions(pattern: Pattern, values: readonly Value[]): Pattern {
  const [head, ...rest] = pattern;
  if (head === undefined) return [];
  const children = values.flatMap((value) => [...childrenOf(value)]);
  const isLeftOut = typeof head === "string" && children.some(([step]) => typeof step === "number");
  const step = isLeftOut ? ANY : head;
  const below = children.filter(([own]) => step === ANY || own === step).map(([, child]) => child);
  return [step, ...withPositions(isLeftOut ? pattern : rest, below)];
}

const pathsIn = (changes: readonly { path: Path }[]): Path[] => changes.map(({ path }) => path);

/** `request` is that of an update. The provider is asked for its own plan, to learn its defaults and what really changes. */
export async function findIgnored(
  provider: Planner,
  policy: Policy,
  place: Place,
  request: PlanRequest,
): Promise<Ignored> {
  const { type, config } = request;
  const named = rulesFor(policy.rules, type).flatMap((rule) => (isIgnoreRule(rule) ? rule.changes : []));
  if (named.length === 0) return NOTHING;
  const { block } = resourceSchema(provider.schema, type);
  const prior = request.prior.state;
  const wanted = normalizeState(block, request.proposed);
  const own = await provider.plan(request);
  const planned = isRefusal(own) ? wanted : normalizeState(block, own.planned.state);
  const target = orderLike(settled(planned, wanted, prior), config);
  // An argument that is left out counts too, as its default may differ from what the object has.
  const asked = changesBetween(prior, normalizeState(block, config)).filter((each) => isArgument(block, each));
  const real = pathsIn(realChanges(prior, target, own));
  const changed = distinct([...pathsIn(asked), ...real]).filter((path) =>
    named.some(({ value }) => covers(value, path)),
  );

  const patternsOf = (matches: readonly IgnoreMatch[], kind: RuleReason["kind"]): Pattern[] =>
    matches.flatMap(({ reason, patterns }) =>
      reason.kind === kind ? patterns.map((each) => withPositions(each, [prior, config])) : [],
    );
  const change = { ...place, type, old: prior, stage: "plan", action: "change", forcing: [] } as const;
  const defaulted = withDefaults(planned, wanted, prior);
  const matches = matchIgnores(policy, { ...change, new: wanted, defaulted, changed });
  const patterns = patternsOf(matches, "ignore");

  // As under `ignore_changes`, a path inside a block that comes or goes is not ignored, so it must not be said to be.
  const left = new Set(
    realChanges(prior, ignoreInPlan(block, prior, target, patterns), own).map(({ path }) => formatPath(path)),
  );
  const isEdited = !identical(ignoreChanges(block, prior, config, patterns), config) || own.legacy;
  const told = ({ kind, paths }: RuleReason): Path[] =>
    real.filter(
      (path) =>
        paths.some((each) => overlap(each, path)) && (kind !== "ignore" || (isEdited && !left.has(formatPath(path)))),
    );
  const reasons = merged(reasonsIn(matches).map((reason) => ({ ...reason, paths: told(reason) })))
    .filter(({ paths }) => paths.length > 0)
    .map((reason) => withoutSecretKeys(block, reason));
  return {
    patterns,
    inDoubt: ofKind(reasons, "undecided").length > 0 ? patternsOf(matches, "undecided") : [],
    reasons: ofKind(reasons, "ignore", "undecided"),
    stops: ofKind(reasons, "failed", "unknown"),
  };
}
