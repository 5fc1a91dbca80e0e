import { type Block, type Field, isConfigurable } from "../schema/model.js";
import { absentValue, fieldsAlong, mapFields } from "../schema/walk.js";
import { identical } from "../values/equality.js";
import { isEmpty, isZero, type Value } from "../values/value.js";
import { type Diagnostic, DiagnosticsError, errorsIn } from "./diagnostics.js";
import { planChange } from "./plan.js";
import { type Instance, type Provider, resourceSchema } from "./provider.js";

const MAX_REPAIRS = 50;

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

/** A configuration for an imported object: the shortest of a few that leaves it as it is. */
export async function recoverConfig(provider: Provider, type: string, imported: Instance): Promise<Value> {
  const { block } = resourceSchema(provider.schema, type);
  // The older SDK declares `id` as optional, yet refuses it in a configuration.
  const id = block.fields.get("id");
  const whole = drop(block, imported.state, (field) => !isConfigurable(field) || (field === id && field.computed));
  const withoutEmpty = drop(block, whole, (field, value) => field.kind === "attribute" && isEmpty(value));
  const tidy = drop(block, withoutEmpty, (field) => field.computed && field.deprecated !== undefined);

  let fallback: Value = null;
  for (const candidate of [tidy, withoutEmpty, whole]) {
    const config = await repair(provider, type, block, candidate);
    fallback ??= config;
    try {
      if ((await planChange(provider, imported, { type, config, ignore: [] }, () => {})).action === "none")
        return config;
    } catch (error) {
      if (!(error instanceof DiagnosticsError)) throw error;
    }
  }
  return fallback;
}
