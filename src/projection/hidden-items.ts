import { childAt, childrenOf, itemsOf, unwrap, type Value } from "../values/value.js";
import { showsMany } from "./names.js";
import { flipsWithin, type ObjectShape, type Property, type Shape } from "./shape.js";

function warning(names: readonly string[], single: Property, many: Property | undefined): string {
  const place = (name: string): string => `\`${[...names, name].join(".")}\``;
  const remedy = many
    ? `Use ${place(many.name)}.`
    : "To see all, choose `both` or `many` under `shapes` in spandrel.yaml.";
  return `${place(single.name)} shows only the first of several items. ${remedy}`;
}

function* within(shape: Shape, wrapped: Value, names: readonly string[]): Generator<string> {
  const value = unwrap(wrapped);
  if (value === null) return;
  if (shape.kind === "wrapped") yield* within(shape.element, value, names);
  else if ("element" in shape) for (const [, item] of childrenOf(value)) yield* within(shape.element, item, names);
  else if (shape.kind === "object" && flipsWithin(shape.kept)) {
    for (const [name, forms] of shape.forms) {
      const own = childAt(value, name);
      const [single, many] = (["single", "many"] as const).map((count) => forms.find((form) => form.count === count));
      if (single && showsMany(single.field) && itemsOf(own).length > 1) yield warning(names, single, many);
      if (forms[0]) yield* within(forms[0].shape, own, [...names, forms[0].name]);
    }
  }
}

/** One warning for each singular name that hides items of this state, however many objects it does so in. */
export const hiddenItems = (shape: ObjectShape, state: Value): Set<string> => new Set(within(shape, state, []));
