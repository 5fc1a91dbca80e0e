import { entersSet } from "../../lifecycle/edits.js";
import { toPropertyPath } from "../../projection/paths.js";
import type { PropertyMap } from "../../projection/property-value.js";
import type { ObjectShape } from "../../projection/shape.js";
import type { Change } from "../../values/changes.js";
import { identical } from "../../values/equality.js";
import { overlap, type Path } from "../../values/path.js";
import { childAt, type Value } from "../../values/value.js";
import type { Leaf } from "../protocol/difference.js";

/** The two sides of a diff as the program gave them. */
export interface Sides {
  readonly inputs: readonly [now: PropertyMap, before: PropertyMap];
  readonly configs: readonly [now: Value, before: Value];
}

/** Puts changes into the program's names, and marks those that lie on one of the `forced` paths. */
export function toLeaves(
  shape: ObjectShape,
  { inputs, configs }: Sides,
  changes: readonly Change[],
  forced: readonly Path[] = [],
): Leaf[] {
  const leaves = changes.map(({ path, before, after }): Leaf => {
    const [now, old] = configs.map((config) => childAt(config, path[0] ?? ""));
    return {
      path: toPropertyPath(shape, path, inputs),
      kind: before === null ? "add" : after === null ? "delete" : "update",
      replaces: forced.some((cause) => overlap(cause, path)),
      // Outputs list a set in another order than the program does.
      againstInputs: entersSet(path, ...configs) && !identical(now ?? null, old ?? null),
    };
  });
  // The cause may be a computed or a write-only value, which is no edit.
  const unseen = forced.filter((cause) => cause.length > 0 && !changes.some(({ path }) => overlap(cause, path)));
  return [
    ...leaves,
    ...unseen.map(
      (path): Leaf => ({
        path: toPropertyPath(shape, path, inputs),
        kind: "update",
        replaces: true,
        againstInputs: false,
      }),
    ),
  ];
}
