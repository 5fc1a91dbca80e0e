import type { Block, Field, Nested } from "../schema/model.js";
import { holdsOne } from "../schema/walk.js";
import { identical } from "../values/equality.js";
import type { Path } from "../values/path.js";
import { childAt, childrenOf, isObject, isUnknown, unwrap, type Value } from "../values/value.js";

interface Versions {
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
}

const at = ({ prior, config, planned }: Versions, step: string | number): Versions => ({
  prior: childAt(prior, step),
  config: childAt(config, step),
  planned: childAt(planned, step),
});

function nestedDepartures(nested: Nested, values: Versions, path: Path): Path[] {
  const { config, planned } = values;
  if (config === null || planned === null || isUnknown(config) || isUnknown(planned)) return [path];
  if (holdsOne(nested)) return departuresFromConfig(nested.block, values, path);
  // Members that hold unknowns cannot be matched with those of the configuration.
  if (nested.nesting === "set") return [];
  const steps = [...childrenOf(planned)].map(([step]) => step);
  if (steps.length !== [...childrenOf(config)].length) return [path];
  return steps.flatMap((step) => departuresFromConfig(nested.block, at(values, step), [...path, step]));
}

function fieldDepartures(field: Field, values: Versions, path: Path): Path[] {
  const { prior, config, planned } = values;
  if (
    identical(planned, config) ||
    (field.computed && unwrap(config) === null) ||
    (field.writeOnly && planned === null)
  )
    return [];
  // Keeping the prior value is how a provider says that the two mean the same.
  if (field.kind === "attribute" && prior !== null && config !== null && identical(planned, prior)) return [];
  return field.nested ? nestedDepartures(field.nested, values, path) : [path];
}

/** The paths at which a plan holds a value that neither the configuration nor the prior state allows. */
export function departuresFromConfig(block: Block, values: Versions, path: Path = []): Path[] {
  if (!isObject(values.config) || !isObject(values.planned))
    return identical(values.config, values.planned) ? [] : [path];
  return [...block.fields.values()].flatMap((field) =>
    fieldDepartures(field, at(values, field.name), [...path, field.name]),
  );
}
