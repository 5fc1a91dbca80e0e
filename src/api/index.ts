// All that the package exports. Callers get plain views, so that the models behind them stay free to change.
import { existsSync } from "node:fs";
import { UserError } from "../errors/user-error.js";
import { checkName } from "../project/files/config.js";
import { checkOnly } from "../project/install/only.js";
import { projectPackage } from "../projection/package.js";
import { isVersion } from "../registry/versions.js";
import { checkRules as checkModels } from "../rules/lint/check.js";
import { loadRules as loadModels } from "../rules/load.js";
import type { Rule as RuleModel } from "../rules/rule.js";
import type { ProviderSchema } from "../schema/model.js";
import { packageSchema } from "../sdk/package-schema.js";
import { listChanges } from "../upgrade/changes.js";
import { loadProvider } from "../upgrade/sides.js";
import { formatPath } from "../values/path.js";
import type {
  Change,
  LoadSchemaOptions,
  PackageSchema,
  ProjectSchemaOptions,
  Rule,
  RuleCheck,
  Schema,
} from "./types.js";

export type { Change, LoadSchemaOptions, PackageSchema, ProjectSchemaOptions, Rule, RuleCheck, Schema };

function views<View extends object, Model>(maker: string) {
  const models = new WeakMap<View, Model>();
  return {
    add(view: View, model: Model): View {
      models.set(view, model);
      return Object.freeze(view);
    },
    modelOf(view: View): Model {
      const model = models.get(view);
      if (model === undefined) throw new TypeError(`expected what ${maker} resolved with, not a copy or a promise.`);
      return model;
    },
  };
}

const SCHEMAS = views<Schema, ProviderSchema>("loadSchema");
const RULES = views<Rule, RuleModel>("loadRules");

/** The schema of a `SOURCE@VERSION`, a provider binary, or a `providers schema -json` file. */
export async function loadSchema(from: string, options: LoadSchemaOptions = {}): Promise<Schema> {
  const { schema } = await loadProvider(from, options.provider, (event) => {
    if (event.kind === "warning") options.onWarning?.(event.message);
  });
  const { resources, dataSources, functions } = schema;
  return SCHEMAS.add(
    { resources: [...resources.names], dataSources: [...dataSources.names], functions: [...functions.names] },
    schema,
  );
}

/** Every change between two versions of a provider, as `spandrel diff` lists them. */
export function compareSchemas(before: Schema, after: Schema): Change[] {
  return listChanges(SCHEMAS.modelOf(before), SCHEMAS.modelOf(after));
}

/** The rules of a `spandrel.yaml` and of the files it includes, in the order in which they are tried. */
export async function loadRules(path: string): Promise<Rule[]> {
  if (!existsSync(path)) throw new UserError(`there is no file \`${path}\`.`);
  return (await loadModels(path)).map((rule) => {
    const { file, line, action, order, because } = rule;
    const resources = rule.resources.map(({ value }) => value);
    const changes = rule.changes.map(({ value }) => formatPath(value));
    return RULES.add({ file, line, resources, changes, condition: rule.condition?.text, action, order, because }, rule);
  });
}

/** Checks rules against the schemas of all the providers that they are for. */
export function checkRules(rules: readonly Rule[], schemas: readonly Schema[]): RuleCheck {
  const { findings, idle } = checkModels(rules.map(RULES.modelOf), [{ schemas: schemas.map(SCHEMAS.modelOf) }]);
  return {
    findings: findings.map(({ message }) => message),
    unchecked: rules.filter((rule) => idle.includes(RULES.modelOf(rule))),
  };
}

/** The Pulumi package schema of a provider, as `spandrel schema` prints it for one that was just added. */
export function projectSchema(schema: Schema, options: ProjectSchemaOptions): PackageSchema {
  const { name, version, only = [] } = options;
  const source = { name, version, only, schema: SCHEMAS.modelOf(schema) };
  checkName(name);
  if (!isVersion(version)) throw new UserError(`\`${version}\` is not one exact version, such as \`1.2.0\`.`);
  checkOnly(source, version, source.schema);
  return packageSchema(projectPackage(source));
}
