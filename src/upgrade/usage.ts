// What a state shows to be in use, for `diff --state`: its types, and in those the attributes that have a value.
import { afterBanner, jsonAt, parseJson, valueOfJson } from "../check/json-input.js";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { filesOfModule, settingsIn } from "../hcl/modules.js";
import { projectPackage } from "../projection/package.js";
import { packageOf } from "../pulumi/preview/preview.js";
import { parseExport } from "../pulumi/state/export.js";
import { readLargeText } from "../schema/dump-file.js";
import type { ProviderSchema } from "../schema/model.js";
import { parseState } from "../terraform/plan/state.js";
import { childrenOf, isObject, itemsOf, unwrap, type Value } from "../values/value.js";
import type { Change, Use } from "./change.js";
import { inUseOf } from "./types-in-use.js";

interface Stored {
  readonly kind: Change["kind"];
  readonly type: string;
  /** Null if the state has no values for it. */
  readonly value: Value;
}

/** `lifecycle_policy` is `lifecyclePolicy` or `lifecyclePolicies` under Pulumi, and `rules` may be `rule`. */
const stem = (name: string): string =>
  name
    .replaceAll("_", "")
    .toLowerCase()
    .replace(/(ies|y|e?s|e)$/, "");

/** Pulumi's mark of a secret, which hides all below it. */
const SECRET = "4dabf18193072939515e22adb298388d";

/** Providers store null, "" or an empty list for what is not set. A `false` or a 0 may have been written. */
function isSet(value: Value, path: readonly string[]): boolean {
  const bare = unwrap(value);
  if (bare === null || bare === "") return false;
  if (typeof bare !== "object" || bare.kind === "number") return true;
  if (!isObject(bare)) return itemsOf(bare).some((item) => path.length === 0 || isSet(item, path));
  const [name, ...rest] = path;
  if (name === undefined || bare.entries.has(SECRET)) return bare.entries.size > 0;
  const named = [...bare.entries].filter(([key]) => stem(key) === stem(name));
  // Without that name, it may be a map of blocks.
  if (named.length === 0)
    return [...childrenOf(bare)].some(([, child]) => isObject(unwrap(child)) && isSet(child, path));
  return named.some(([, child]) => isSet(child, rest));
}

function fromTerraform(text: string, path: string): Stored[] | UserError {
  const state = parseState(text, path);
  if (state instanceof UserError) return state;
  const all = [
    ...state.objects.map(({ type, old }): Stored => ({ kind: "resource", type, value: old })),
    ...state.dataSources.map(({ type, old }): Stored => ({ kind: "data", type, value: old })),
  ];
  const withValues = new Set(all.map(({ kind, type }) => `${kind} ${type}`));
  const blocks = state.blocks.map(
    ({ mode, type }): Stored => ({ kind: mode === "data" ? "data" : "resource", type, value: null }),
  );
  return [...all, ...blocks.filter(({ kind, type }) => !withValues.has(`${kind} ${type}`))];
}

/** Pulumi stores a provider's nested settings as JSON text. */
const settingsOf = (inputs: unknown): unknown =>
  Object.fromEntries(
    Object.entries(inputs ?? {}).map(([key, item]) => [
      key,
      (/^[[{]/.test(String(item)) && parseJson(String(item))) || item,
    ]),
  );

/** An export records no data sources. */
function fromPulumi(text: string, path: string, schema: ProviderSchema): Stored[] {
  const states = parseExport(text, path);
  return [...new Set(states.map(({ type }) => packageOf(type)))].flatMap((name) => {
    const { resources } = projectPackage({ name, version: "", schema });
    const own = states.flatMap(({ type: token, inputs, outputs }): Stored[] => {
      const type = resources.get(token)?.type;
      const value = inputs || outputs ? valueOfJson([inputs, outputs]) : null;
      return type ? [{ kind: "resource", type, value }] : [];
    });
    const providers = states
      .filter(({ type }) => own.length > 0 && type === `pulumi:providers:${name}`)
      .map(({ inputs }): Stored => ({ kind: "provider", type: "", value: valueOfJson(settingsOf(inputs)) }));
    return [...own, ...providers];
  });
}

/** A Terraform state has no provider's settings. These are the paths that the working directory's `provider` blocks set. */
function providerPaths(): Set<string> {
  const settings = settingsIn(filesOfModule(process.cwd()), /provider/).filter(({ path }) => path[0] === "provider");
  return new Set(
    settings.map(({ path }) =>
      path
        .slice(2)
        .filter((step) => step !== "dynamic" && step !== "content")
        .join("."),
    ),
  );
}

/** These ask something of whoever has the enclosing block, and above all of those who do not set the attribute. */
const DEMANDS: readonly Change["change"][] = ["added", "now-required", "limits-changed"];

function useOf({ kind, path, change }: Change, stored: readonly Stored[], configured: ReadonlySet<string>): Use {
  const steps = path
    .split(".")
    .filter(Boolean)
    .slice(0, DEMANDS.includes(change) ? -1 : undefined);
  // A write-only attribute, such as `password_wo`, is never stored.
  if (steps.length === 0 || steps[0] === "id" || path.endsWith("_wo")) return "used";
  if (kind === "provider" && stored.length === 0) return configured.has(steps.join(".")) ? "used" : "unrecorded";
  return stored.some(({ value }) => value === null || isSet(value, steps)) ? "used" : "unused";
}

/** The changes to the provider's settings and to the types in a Terraform state or a Pulumi stack export, each with its use. */
export async function changesInUse(
  changes: readonly Change[],
  path: string,
  schema: ProviderSchema,
): Promise<Change[]> {
  const refusal = (cause: string): UserError =>
    new UserError(`${cause}\n  Write a state with \`pulumi stack export\` or \`tofu state pull\`.`);
  const text = await readLargeText(path, (cause) => refusal(`${path} is not a state: ${cause}.`)).catch(
    (error: unknown) => {
      throw codeOf(error) === undefined ? error : new UserError(`cannot read ${path}: ${messageOf(error)}`);
    },
  );
  const isExport = jsonAt(parseJson(afterBanner(text)), "deployment") !== undefined;
  const stored = isExport ? fromPulumi(text, path, schema) : fromTerraform(text, path);
  if (stored instanceof UserError) throw refusal(stored.message);

  const byType = new Map<string, Stored[]>();
  for (const each of stored)
    if (!byType.get(`${each.kind} ${each.type}`)?.push(each)) byType.set(`${each.kind} ${each.type}`, [each]);
  const typesOf = (kind: Change["kind"], names: readonly string[]): Set<string> =>
    new Set(names.filter((type) => byType.has(`${kind} ${type}`)));
  const [resources, dataSources] = [
    typesOf("resource", schema.resources.names),
    typesOf("data", schema.dataSources.names),
  ];
  // Otherwise the wrong file would read as "No changes".
  if (resources.size + dataSources.size === 0)
    throw new UserError(`${path} holds no resource of this provider, under Terraform or bridged by Spandrel.`);
  const configured = isExport ? new Set<string>() : providerPaths();
  return changes.filter(inUseOf(resources, dataSources)).map((change) => ({
    ...change,
    use: useOf(change, byType.get(`${change.kind} ${change.type}`) ?? [], configured),
  }));
}
