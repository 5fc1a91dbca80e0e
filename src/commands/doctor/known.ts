// What `rules check` and `doctor` can learn of the resource types in a Pulumi project or a root module.
import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { openProject, type Project } from "../../project/files/project.js";
import { knownToPlugins } from "../../pulumi/wrap/known.js";
import { type Known, TypeNames } from "../../rules/lint/known.js";
import type { Rule } from "../../rules/rule.js";
import type { ProviderSchema } from "../../schema/model.js";
import { readUserConfig } from "../../terraform/exec/cli-config.js";
import { installedProviders, LOCK_FILE, likelyEngine } from "../../terraform/exec/installed.js";
import { shownPath } from "../../yaml/text.js";
import type { Stack } from "./stacks.js";

/** How to get the schema of a bridged provider. `doctor` may not download it. */
export type BridgedSchema = (project: Project, name: string) => Promise<ProviderSchema>;

async function knownToTerraform({ dir, isInitialised }: Stack): Promise<Known> {
  const { env } = process;
  const engine = likelyEngine(dir, env);
  const { overrides } = readUserConfig(engine, env);
  const schemas: ProviderSchema[] = [];
  for (const { source, binary } of await installedProviders({ dir, engine, env, overrides })) {
    try {
      schemas.push(await loadSchema(binary));
    } catch (error) {
      // A user's override holds for all their folders, so a broken build of one provider must not stop the others.
      if (!(error instanceof UserError && overrides.has(source))) throw error;
    }
  }
  if (schemas.length > 0 || isInitialised) return { engine: "terraform", schemas };
  throw new UserError(
    `there is no ${LOCK_FILE} in ${shownPath(dir)}. Run \`tofu init\`, \`terraform init\` or \`terragrunt init\` first.`,
  );
}

async function knownToPulumi(dir: string, rules: readonly Rule[], schemaOf: BridgedSchema): Promise<Known[]> {
  const project = openProject(dir);
  const bridged = [...project.config.providers.keys()];
  const schemas: ProviderSchema[] = [];
  for (const name of bridged) schemas.push(await schemaOf(project, name));
  const types = new TypeNames(schemas.flatMap(({ resources }) => resources.names));
  return [{ engine: "pulumi", schemas, bridged }, await knownToPlugins(dir, rules, { names: bridged, types })];
}

export async function knownIn(stack: Stack, rules: readonly Rule[], schemaOf: BridgedSchema): Promise<Known[]> {
  if (rules.length === 0) return [];
  if (stack.engine === "terraform") return [await knownToTerraform(stack)];
  const known = await knownToPulumi(stack.dir, rules, schemaOf);
  // One folder may hold both, as while it moves from one engine to the other.
  return stack.isInitialised ? [...known, await knownToTerraform(stack)] : known;
}
