// All that the package exports. Callers get plain views, so that the models behind them stay free to change.

import { reportToJson } from "../check/json.js";
import type { PlanCheck } from "../check/json-types.js";
import { classifyBytes, classifyJson, readPlanBytes } from "../check/plan-file.js";
import { checkFile } from "../commands/check/check-file.js";
import { UserError } from "../errors/user-error.js";
import { checkName } from "../project/files/config.js";
import { checkOnly } from "../project/install/only.js";
import { projectPackage } from "../projection/package.js";
import { isVersion } from "../registry/versions.js";
import { checkRules as checkModels } from "../rules/lint/check.js";
import { readRuleSet } from "../rules/load.js";
import type { Rule as RuleModel } from "../rules/rule.js";
import type { ProviderSchema } from "../schema/model.js";
import { packageSchema } from "../sdk/package-schema.js";
import { listChanges } from "../upgrade/changes.js";
import { loadProvider } from "../upgrade/sides.js";
import { formatPath } from "../values/path.js";
import type {
  Change,
  CheckPlanOptions,
  LoadSchemaOptions,
  PackageSchema,
  ProjectSchemaOptions,
  Rule,
  RuleCheck,
  Schema,
} from "./types.js";

export type * from "../check/json-types.js";
export type * from "./types.js";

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
  return (await readRuleSet(path)).rules.map((rule) => {
    const { file, line, order, because, until } = rule;
    const action = rule.onlyWarns ?? rule.action;
    const resources = rule.resources.map(({ value }) => value);
    const changes = rule.changes.map(({ value }) => formatPath(value));
    const view = { file, line, resources, changes, condition: rule.condition?.text, action, order, because };
    const addresses = rule.addresses.length > 0 ? rule.addresses.map(({ value }) => value) : undefined;
    const optional = {
      addresses,
      unknown: rule.unknown === "deny" ? "deny" : undefined,
      create: rule.isCreate ? true : undefined,
      onlyWarn: rule.onlyWarns ? true : undefined,
      includedIf: rule.includedIf?.map(({ text }) => text),
      until,
      final: rule.finalIn === undefined ? undefined : true,
    } as const;
    return RULES.add({ ...view, ...optional }, rule);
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
  const source = { name, version, only, source: options.source, schema: SCHEMAS.modelOf(schema) };
  checkName(name);
  if (!isVersion(version)) throw new UserError(`\`${version}\` is not one exact version, such as \`1.2.0\`.`);
  checkOnly(source, version, source.schema);
  return packageSchema(projectPackage(source));
}

/** What `spandrel check --format json` prints. `plan` is a path, or what such a file holds: bytes, text or parsed JSON. */
export async function checkPlan(
  plan: string | Uint8Array | object,
  options: CheckPlanOptions = {},
): Promise<PlanCheck> {
  const { rules = [], allow = [], allowChange = [], workspace, appliedThroughExec = false } = options;
  for (const [key, list] of Object.entries({ rules, allow, allowChange }))
    if (!Array.isArray(list) || list.some((item) => typeof item !== "string"))
      throw new TypeError(`\`${key}\` must be a list of ${key === "rules" ? "paths" : "patterns"}.`);
  const path = typeof plan === "string" && !/^\s*(\{|$)|\n/.test(plan) ? plan : undefined;
  const name = path ?? "the plan";
  const content = path === undefined ? plan : await readPlanBytes(path, name);
  const isRaw = typeof content === "string" || content instanceof Uint8Array;
  const file = isRaw ? classifyBytes(Buffer.from(content), name) : classifyJson(content, name);
  const request = {
    file,
    name,
    path,
    rules,
    options: { allowed: allow, allowedChanges: allowChange },
    workspace,
    isAppliedThroughExec: appliedThroughExec,
  };
  const { report, engine } = await checkFile(request);
  return reportToJson(report, engine);
}
