import { readConfig } from "../../project/files/config.js";
import { openProject } from "../../project/files/project.js";
import { loadPackage } from "../../project/install/load-package.js";
import { knownToWrappers } from "../../pulumi/wrap/known.js";
import type { Report } from "../../registry/progress.js";
import type { Known } from "../../rules/lint/check.js";
import type { Rule } from "../../rules/rule.js";
import type { ProviderSchema } from "../../schema/model.js";
import { terraformSchemas } from "../../terraform/exec/schemas.js";

export interface Inquiry {
  /** The folder of `spandrel.yaml`. */
  readonly dir: string;
  readonly rules: readonly Rule[];
  readonly report: Report;
}

async function listedProviders({ dir, report }: Inquiry): Promise<Known> {
  const schemas: ProviderSchema[] = [];
  for (const name of readConfig(dir).providers.keys())
    schemas.push((await loadPackage(openProject(dir), name, report)).schema);
  return { schemas };
}

/** Where `rules check` learns of resource types. A source that does not apply to a folder answers `{}`. */
export const SOURCES: readonly ((inquiry: Inquiry) => Promise<Known>)[] = [
  terraformSchemas,
  listedProviders,
  ({ dir, rules }) => knownToWrappers(dir, rules),
];
