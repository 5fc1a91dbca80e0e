import { UserError } from "../../errors/user-error.js";
import { loadRules } from "../../rules/load.js";
import { findRulesFile, ruledProviders } from "../exec/coverage.js";
import { installedProviders } from "../exec/installed.js";
import type { Proxying } from "../exec/session.js";

/** The binary and the rules for the folder that the engine is really in, which a wrapper may have changed. */
export async function recheck(
  proxying: Proxying,
  source: string,
  startDir: string,
): Promise<{ binary: string; rulesFile: string }> {
  const { engine, providers, userOverrides } = proxying;
  const folder = { dir: process.cwd(), engine, env: process.env, overrides: new Map(userOverrides) };
  const rulesFile = findRulesFile(folder.dir, startDir) ?? proxying.rulesFile;
  const missed = (await ruledProviders(folder, await loadRules(rulesFile), () => {})).find(
    (ruled) => !providers.some((proxied) => proxied.source === ruled.source),
  );
  if (missed)
    throw new UserError(
      `the rules are not in force for ${missed.source} in ${folder.dir}. Let the wrapper find ${engine} on PATH.`,
    );
  const binary = (await installedProviders(folder)).find((provider) => provider.source === source)?.binary;
  if (!binary)
    throw new UserError(`${source} is not installed in ${folder.dir}. Run \`spandrel exec -- ${engine} init\`.`);
  return { binary, rulesFile };
}
