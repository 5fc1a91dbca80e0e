import { UserError } from "../../errors/user-error.js";
import { findRuleSet } from "../../rules/find.js";
import { needsGate } from "../../rules/load.js";
import { ruledProviders } from "../exec/coverage.js";
import { installedProviders } from "../exec/installed.js";
import type { Proxied, Proxying } from "../exec/session.js";
import { storeRules } from "../exec/stored-rules.js";
import type { Target } from "./interceptors.js";

/** The binary and the rules for the folder that the engine is really in, which a wrapper may have changed. */
export async function recheck(
  proxying: Proxying,
  source: string,
  startDir: string,
): Promise<Proxied & Pick<Target, "rules">> {
  const { engine, providers, userOverrides } = proxying;
  const folder = { dir: process.cwd(), engine, env: process.env, overrides: new Map(userOverrides) };
  const ruleSet = await findRuleSet(folder.dir, { engine: "terraform", startDir });
  const advice = `Let the wrapper find ${engine} on PATH.`;
  if (needsGate(ruleSet) || proxying.mode.kind !== "alone")
    throw new UserError(`the engine runs in ${folder.dir}, where nobody checks its plan against the rules. ${advice}`);
  const missed = (await ruledProviders(folder, ruleSet, () => {})).find(
    (ruled) => !providers.some((proxied) => proxied.source === ruled.source),
  );
  if (missed) throw new UserError(`the rules are not in force for ${missed.source} in ${folder.dir}. ${advice}`);
  const binary = (await installedProviders(folder)).find((provider) => provider.source === source)?.binary;
  if (!binary)
    throw new UserError(`${source} is not installed in ${folder.dir}. Run \`spandrel exec -- ${engine} init\`.`);
  const rules = ruleSet.files.length > 0 ? storeRules(ruleSet.rules) : proxying.rules;
  return { source, binary, rules, mayHaveFaultyRules: true };
}
