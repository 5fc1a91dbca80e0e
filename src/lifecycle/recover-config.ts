import { type Block, type Field, isConfigurable } from "../schema/model.js";
import { absentValue, fieldsAlong, mapFields } from "../schema/walk.js";
import { changedLeaves } from "../values/changes.js";
import { childType } from "../values/dynamic.js";
import { identical } from "../values/equality.js";
import { mapChildren } from "../values/transform.js";
import type { Type } from "../values/type.js";
import { childAt, isEmpty, isZero, type Value } from "../values/value.js";
import { type Diagnostic, DiagnosticsError, errorsIn } from "./diagnostics.js";
import { planChange } from "./plan.js";
import { type Instance, type Provider, resourceSchema } from "./provider.js";

const MAX_REPAIRS = 50;
const REPLACEMENT = 1e9;

const drop = (block: Block, config: Value, isUnwanted: (field: Field, value: Value) => boolean): Value =>
  mapFields(block, config, (field, value) =>
    !field.required && isUnwanted(field, value) ? absentValue(field) : value,
  );

/** Of the optional fields that the errors point at, the one that is least likely to matter. */
function leastNeeded(block: Block, errors: readonly Diagnostic[], tried: ReadonlySet<Field>): Field | undefined {
  const suspects = errors.flatMap(
    ({ path }) => fieldsAlong(block, path).findLast((field) => !field.required && !tried.has(field)) ?? [],
  );
  return (
    suspects.find((field) => field.deprecated !== undefined) ?? suspects.find((field) => field.computed) ?? suspects[0]
  );
}

/** A state holds values that may not be configured: zeros outside their range, and both of two that conflict. */
async function repair(provider: Provider, type: string, block: Block, start: Value): Promise<Value> {
  const tried = new Set<Field>();
  let config = start;
  for (let round = 0; round < MAX_REPAIRS; round++) {
    const errors = errorsIn(await provider.validateResource(type, config));
    const named = new Set(errors.map(({ path }) => fieldsAlong(block, path).at(-1)));
    const withoutZeros = drop(block, config, (field, value) => named.has(field) && isZero(value));
    const suspect = leastNeeded(block, errors, tried);
    if (!identical(withoutZeros, config)) config = withoutZeros;
    else if (!suspect) break;
    else config = drop(block, config, (field) => tried.add(suspect).has(field));
  }
  return config;
}

/** SDKv2 stores "" for each string that is not set in a block that it declares as an attribute, and refuses it as input. */
function withoutEmptyStrings(type: Type, value: Value): Value {
  return mapChildren(value, (child, step) =>
    type.kind === "object" && child === "" ? null : withoutEmptyStrings(childType(type, step), child),
  );
}

/** What a program should not repeat if it need not: what is deprecated, and what sums up a sibling, as `tags_all` does. */
const isClutter = (block: Block, { name, deprecated, nested, required }: Field): boolean =>
  !required &&
  ((deprecated ?? nested?.block.deprecated) !== undefined ||
    (name.endsWith("_all") && block.fields.has(name.slice(0, -4))));

export interface Recovered {
  readonly config: Value;
  /** The imported object, less any zero that no configuration may have. */
  readonly instance: Instance;
}

/** A configuration for an imported object: the shortest of a few that leaves it as it is. */
export async function recoverConfig(provider: Provider, type: string, imported: Instance): Promise<Recovered> {
  const { block } = resourceSchema(provider.schema, type);
  /** How many values the configuration would change, where a replacement is worse than any update. */
  async function distanceOf(config: Value, from = imported): Promise<number> {
    try {
      const { action, step } = await planChange(provider, from, { type, config, ignore: [] }, () => {});
      return changedLeaves(from.state, step.planned.state).length + (action === "replace" ? REPLACEMENT : 0);
    } catch (error) {
      if (error instanceof DiagnosticsError) return Number.POSITIVE_INFINITY;
      throw error;
    }
  }

  // SDKv2 declares `id` as optional, yet refuses it in a configuration.
  const id = block.fields.get("id");
  const whole = drop(block, imported.state, (field) => !isConfigurable(field) || (field === id && field.computed));
  const withoutEmpty = mapFields(
    block,
    drop(block, whole, (field, value) => field.kind === "attribute" && isEmpty(value)),
    (field, value) => (field.nested ? value : withoutEmptyStrings(field.type, value)),
  );
  const tidy = drop(block, withoutEmpty, (field) => field.computed && field.deprecated !== undefined);

  let best = { config: null as Value, distance: Number.POSITIVE_INFINITY };
  for (const candidate of [tidy, withoutEmpty, whole]) {
    const config = await repair(provider, type, block, candidate);
    const distance = await distanceOf(config);
    if (best.config === null || distance < best.distance) best = { config, distance };
    if (distance === 0) break;
  }

  for (const field of block.fields.values()) {
    const config = drop(block, best.config, (other) => other === field && isClutter(block, field));
    if (identical(config, best.config) || errorsIn(await provider.validateResource(type, config)).length > 0) continue;
    const distance = await distanceOf(config);
    if (distance <= best.distance) best = { config, distance };
  }
  if (best.distance === 0) return { config: best.config, instance: imported };

  // An import may give 0 for what is not set, and the provider refuse it as input, as `time_rotating` does.
  const state = mapChildren(imported.state, (value, name) =>
    isZero(value) && !isEmpty(value) && childAt(best.config, name) === null && !block.fields.get(String(name))?.computed
      ? null
      : value,
  );
  const settled = { ...imported, state };
  return { config: best.config, instance: (await distanceOf(best.config, settled)) === 0 ? settled : imported };
}
