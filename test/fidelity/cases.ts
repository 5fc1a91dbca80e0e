// A case is one resource type, one resource of it, and its configuration in each round.
import { edit, generate, ignorablePath, reachOf, withLater } from "./configs.js";
import { diceFor } from "./dice.js";
import { generateResource } from "./schemas.js";

function ignoredIn(dice, type, config, isForRules) {
  if (!isForRules && dice.percent(72)) return [];
  if (dice.percent(8)) return "all";
  return Array.from({ length: 1 + dice.below(2) }, () => ignorablePath(dice, type, config)).filter(
    (path) => path.length > 0,
  );
}

/** A case for the `ignore` rules always ignores something, and the parent of an ignored path may come and go. */
export function generateCase(seed, protocol, number, roundCount, { isForRules = false } = {}) {
  const dice = diceFor(`${seed}/${protocol}/${number}`);
  const resource = generateResource(dice, `mimic_case${number}`, protocol);
  const type = ["fields", resource.fields];
  let config = generate(dice, type);
  const ignore = ignoredIn(dice, type, config, isForRules);
  // Pulumi's engine refuses to ignore a path whose parent comes or goes, and OpenTofu fails to ignore an unknown map.
  const reach = (value) => String(ignore === "all" ? "" : ignore.map((path) => reachOf(type, value, path)));
  const unlessRefused = (next, otherwise) => (reach(next) === reach(config) ? next : otherwise);
  const rounds = Array.from({ length: roundCount }, (_, round) => {
    const edits = round === 0 ? 0 : dice.pick([0, 1, 1, 1, 2, 3]);
    for (let done = 0; done < edits; done++) {
      const edited = edit(dice, type, config);
      config = isForRules ? edited : unlessRefused(edited, config);
    }
    let previewed: unknown;
    while (dice.percent(30)) previewed = unlessRefused(withLater(dice, previewed ?? config), previewed);
    return { applied: config, previewed };
  });
  return { ...resource, ignore, rounds };
}
