// Which paths really change. The steps are numbered as under "Planning under rules" in docs/internals/architecture.md.
import { normalizeState } from "../lifecycle/normalize.js";
import type { PlanResponse } from "../lifecycle/provider.js";
import type { Reason } from "../lifecycle/reason.js";
import { mayBe, ofKind, pathsOf } from "../policy/reasons.js";
import { changesBetween } from "../values/changes.js";
import { overlap, type Path } from "../values/path.js";
import { isWhollyKnown, type Value, valueAt } from "../values/value.js";
import { type Changes, isRefusal, type Probes, planReverted, planWithout } from "./probes.js";
import { isEvident, realChanges, settled } from "./real-changes.js";

export interface RealChange extends Changes {
  /** The state that the change leads to. */
  readonly target: Value;
}

const pathsIn = (changes: readonly { path: Path }[]): Path[] => changes.map(({ path }) => path);

const replacedAmong = (probes: Probes, changed: readonly Path[]): Path[] =>
  pathsOf(ofKind(probes.match({ changed }), "replace"));

const targetOf = ({ block, wanted, prior }: Probes, { planned }: PlanResponse): Value =>
  settled(normalizeState(block, planned.state), wanted, prior);

/** An argument that is taken out keeps its old value in the proposed state, if it is computed. Its default may differ. */
function guardedDefaults(probes: Probes, asked: readonly Path[], sdk: Pick<PlanResponse, "legacy">): Path[] {
  const { prior, defaulted = prior } = probes;
  const changed = pathsIn(realChanges(prior, defaulted, sdk)).filter(
    (path) => !asked.some((each) => overlap(path, each)),
  );
  return pathsOf(probes.match({ changed }).filter((each) => mayBe(each, "deny", "forbid", "forget", "warn")));
}

/** With no plan of the update, any change may force the replacement, as after a refusal. */
function onlyReplaces(probes: Probes, asked: readonly Path[]): boolean {
  const changed = [...asked, ...guardedDefaults(probes, asked, { legacy: false })];
  const { kind, reasons } = probes.decide({ changed, action: "refused", forcing: [] });
  return kind === "delete" && reasons.every((reason) => reason.kind === "replace");
}

/** Step 1. The `replace` rules that settle the matter without a word from the provider on the update, if any do. */
export async function evidentReplacement(probes: Probes): Promise<Reason[]> {
  const changes = changesBetween(probes.prior, probes.wanted);
  const asked = pathsIn(changes);
  if (replacedAmong(probes, asked).length === 0 || !onlyReplaces(probes, asked)) return [];
  const changed = pathsIn(changes.filter((change) => isEvident(probes.block, change)));
  const evident = ofKind(probes.match({ changed }), "replace");
  if (evident.length === 0) return [];
  const creation = await probes.planCreation();
  if (creation.legacy || isRefusal(creation)) return [];
  return onlyReplaces(probes.knowingDefaults(creation), asked) ? evident : [];
}

/** Step 2. A refusal shows no defaults. Where a rule may replace after one, the plan of the create does. */
export async function learnDefaults(probes: Probes, own: PlanResponse): Promise<Probes> {
  const mayReplace = (): boolean =>
    replacedAmong(probes, pathsIn(realChanges(probes.prior, probes.wanted, own))).length > 0;
  return probes.knowingDefaults(isRefusal(own) && mayReplace() ? await probes.planCreation() : own);
}

/** Step 3. A refusal says nothing of what changes, so the paths of `replace` rules are planned on their own. */
async function withoutSuppressed(probes: Probes, paths: readonly Path[]): Promise<readonly Path[]> {
  const suspects = new Set(replacedAmong(probes, paths));
  const others = paths.filter((path) => !suspects.has(path));
  if (suspects.size === 0 || others.length === 0) return paths;
  const { response, base } = await planWithout(probes, probes.wanted, others);
  if (isRefusal(response)) return paths;
  const confirmed = replacedAmong(probes, pathsIn(realChanges(base, targetOf(probes, response), response)));
  return paths.filter((path) => !suspects.has(path) || confirmed.some(([name]) => name === path[0]));
}

/** Step 4. The computed changes that vanish when the kept values are put back, as `tags_all` does with `tags`. */
async function followingKept(probes: Probes, { changed, computed = [], target }: RealChange): Promise<Path[]> {
  const matches = probes.match({ changed });
  const kept = pathsOf(ofKind(matches, "keep")).filter((path) => isWhollyKnown(valueAt(target, path)));
  const taken = new Set(pathsOf(ofKind(matches, "replace", "keep", "forget", "undecided", "unknown", "failed")));
  const effects = computed.filter((path) => !taken.has(path));
  if (kept.length === 0 || effects.length === 0) return [];
  const response = await planReverted(probes, kept);
  if (isRefusal(response)) return [];
  const anyway = pathsIn(realChanges(probes.prior, targetOf(probes, response), response));
  return effects.filter((path) => !anyway.some((other) => overlap(path, other)));
}

/** `own` is the provider's response to the request as it came. */
export async function findChanges(probes: Probes, own: PlanResponse): Promise<RealChange> {
  const { prior, wanted } = probes;
  const asked = pathsIn(realChanges(prior, wanted, own));
  if (isRefusal(own))
    return {
      target: wanted,
      changed: [...(await withoutSuppressed(probes, asked)), ...guardedDefaults(probes, asked, own)],
    };

  const target = targetOf(probes, own);
  const changed = pathsIn(realChanges(prior, target, own));
  const exact = new Set(asked.map((path) => JSON.stringify(path)));
  const isEdited = (path: Path): boolean =>
    exact.has(JSON.stringify(path)) || asked.some((each) => overlap(path, each));
  const found = { target, changed, computed: changed.filter((path) => !isEdited(path)) };
  return { ...found, followsKept: await followingKept(probes, found) };
}
