import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { PULUMI_FILES } from "../../project/files/layout.js";
import type { Known } from "../../rules/lint/check.js";
import { readUserConfig } from "./cli-config.js";
import { installedProviders, isModule, LOCK_FILE, likelyEngine } from "./installed.js";

/** For `rules check`: the providers that `init` installed for the current folder, or else for that of the rules. */
export async function terraformSchemas({ dir: rulesDir }: { readonly dir: string }): Promise<Known> {
  const dir = [process.cwd(), rulesDir].find(isModule);
  if (dir === undefined) return {};
  const { env } = process;
  const engine = likelyEngine(dir, env);
  const providers = await installedProviders({ dir, engine, env, overrides: readUserConfig(engine, env).overrides });
  if (providers.length === 0 && ![LOCK_FILE, ...PULUMI_FILES].some((name) => existsSync(join(dir, name))))
    throw new UserError(`there is no ${LOCK_FILE} in ${dir}. Run \`tofu init\` or \`terraform init\` first.`);
  return { schemas: await Promise.all(providers.map(({ binary }) => loadSchema(binary))) };
}
