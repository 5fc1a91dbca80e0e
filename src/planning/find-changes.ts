import { normalizeState } from "../lifecycle/normalize.js";
import type { PlanResponse } from "../lifecycle/provider.js";
import { changesBetween, mayBe, narrowed, ofKind, pathsOf, type Ruled, type Verdict } from "../policy/match.js";
import { overlap, type Path } from "../values/path.js";
import { isWhollyKnown, type Value, valueAt } from "../values/value.js";
import { type Hearing, isRefusal, planReverted, planWithout } from "./probes.js";
import { isEvident, realChanges, settled } from "./real-changes.js";

/** What really changes, and what the rules say of it. */
export interface Survey {
  /** The provider's answer to the request as it came. */
  readonly own: PlanResponse;
  /** The state that the change leads to. */
  readonly target: Value;
  readonly verdicts: readonly Verdict[];
  /** The changed paths that come from the configuration, rather than from the provider. */
  readonly edited: readonly Path[];
}

const pathsIn = (changes: readonly { path: Path }[]): Path[] => changes.map(({ path }) => path);

const replacing = (verdicts: readonly Verdict[]): Ruled[] => ofKind(verdicts, "replace");

/** The `replace` verdicts, where they settle the matter without a word from the provider on the update. */
export async function evidentReplacement(hearing: Hearing): Promise<Ruled[]> {
  const changes = changesBetween(hearing.prior, hearing.wanted);
  const verdicts = hearing.judge(pathsIn(changes));
  if (replacing(verdicts).length === 0) return [];
  if (verdicts.some((verdict) => verdict.kind === "failed" || mayBe(verdict, "forget", "deny"))) return [];
  const evident = replacing(hearing.judge(pathsIn(changes.filter((change) => isEvident(hearing.block, change)))));
  if (evident.length === 0) return [];
  const creation = await hearing.planCreation();
  return creation.legacy || isRefusal(creation) ? [] : evident;
}

const targetOf = ({ block, wanted, prior }: Hearing, { planned }: PlanResponse): Value =>
  settled(normalizeState(block, planned.state), wanted, prior);

/** A refusal says nothing of what changes. The paths of `replace` rules are put to the provider on their own. */
async function withoutPhantoms(hearing: Hearing, paths: readonly Path[]): Promise<readonly Path[]> {
  const suspects = new Set(pathsOf(replacing(hearing.judge(paths))));
  const others = paths.filter((path) => !suspects.has(path));
  if (suspects.size === 0 || others.length === 0) return paths;
  const { response, base } = await planWithout(hearing, hearing.wanted, others);
  if (isRefusal(response)) return paths;
  const seen = pathsIn(realChanges(base, targetOf(hearing, response), response));
  const confirmed = pathsOf(replacing(hearing.judge(seen)));
  return paths.filter((path) => !suspects.has(path) || confirmed.some(([name]) => name === path[0]));
}

/** A value that the provider works out from a kept one, as `tags_all` from `tags`, is kept too, or it would be sent. */
async function keepingEffects(hearing: Hearing, found: Survey): Promise<readonly Verdict[]> {
  const { verdicts, edited, target } = found;
  const keeps = ofKind(verdicts, "keep");
  const isEdited = new Set(edited);
  const open = verdicts.filter(({ kind }) => kind === "provider-decides" || kind === "deny");
  const effects = pathsOf(open).filter((path) => !isEdited.has(path));
  const kept = pathsOf(keeps).filter((path) => isWhollyKnown(valueAt(target, path)));
  if (kept.length === 0 || effects.length === 0) return verdicts;

  const response = await planReverted(hearing, kept);
  if (isRefusal(response)) return verdicts;
  const anyway = pathsIn(realChanges(hearing.prior, targetOf(hearing, response), response));
  const following = new Set(effects.filter((path) => !anyway.some((other) => overlap(path, other))));
  return narrowed(verdicts, (path) => !following.has(path)).map((verdict, index, all) =>
    index === all.findIndex(({ kind }) => kind === "keep")
      ? { ...verdict, paths: [...verdict.paths, ...following] }
      : verdict,
  );
}

export async function survey(hearing: Hearing, own: PlanResponse): Promise<Survey> {
  const { prior, wanted } = hearing;
  const asked = pathsIn(realChanges(prior, wanted, own));
  if (isRefusal(own)) {
    const edited = await withoutPhantoms(hearing, asked);
    return { own, target: wanted, verdicts: hearing.judge(edited), edited };
  }
  const target = targetOf(hearing, own);
  const paths = pathsIn(realChanges(prior, target, own));
  const exact = new Set(asked.map((path) => JSON.stringify(path)));
  const edited = paths.filter((path) => exact.has(JSON.stringify(path)) || asked.some((each) => overlap(path, each)));
  const found = { own, target, verdicts: hearing.judge(paths), edited };
  return { ...found, verdicts: await keepingEffects(hearing, found) };
}
