import { flipsWithin, type ObjectShape, objectIn } from "./shape.js";

/**
 * Pulumi's engine applies `ignoreChanges` by copying from the old inputs, and fails where these use a field's other
 * name. In a set it copies by position. The generated SDK puts this before such a path, so that the engine finds nothing and the plugin does the work.
 */
export const IGNORED_BY_PLUGIN = "__spandrel.";

/** The names of a resource's own fields that have two. */
export const twinsOf = (shape: ObjectShape): string[][] =>
  [...shape.forms.values()].filter((forms) => forms.length > 1).map((forms) => forms.map(({ name }) => name));

/** The names, at any depth, of fields that have or had another. */
export function flippedNames(root: ObjectShape): string[] {
  const shapes = new Set(flipsWithin(root.kept) ? [root] : []);
  const names = new Set<string>();
  for (const shape of shapes) {
    const retired = [...shape.retired.values()].map(({ field }) => field);
    for (const { name, field, shape: own } of shape.properties.values()) {
      if (retired.includes(field) || shape.forms.get(field.name)?.length !== 1) names.add(name);
      const inner = objectIn(own);
      if (inner && flipsWithin(inner.kept)) shapes.add(inner);
    }
  }
  return [...names];
}
