import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  DiffResponse_Changes as Changes,
  type DiffResponseSchema,
  PropertyDiff_Kind as Kind,
} from "../../gen/pulumi_pb.js";
import { formatPath, isWritable, type Path } from "../../values/path.js";

/** One changed value, at its path in the program. */
export interface Leaf {
  readonly path: Path;
  readonly kind: "add" | "delete" | "update";
  readonly replaces: boolean;
  /** Whether the engine finds the old value in the old inputs, rather than in the old outputs. */
  readonly againstInputs: boolean;
  /**
   * For a change that the engine would display wrongly. `blank` is sent as an update of an input that neither side has,
   * which prints no value. `omitted` is named only by its top-level property.
   */
  readonly display?: "blank" | "omitted" | undefined;
}

export interface Difference {
  readonly action: "none" | "update" | "replace";
  readonly leaves: readonly Leaf[];
  /** It counts with any action, since the engine may decide on a replacement by itself. */
  readonly deleteFirst: boolean;
  /** The update makes a new object and forgets the old. Pulumi displays no `id`, but its events and its JSON list it. */
  readonly losesId?: boolean | undefined;
}

const KINDS = {
  add: [Kind.ADD, Kind.ADD_REPLACE],
  delete: [Kind.DELETE, Kind.DELETE_REPLACE],
  update: [Kind.UPDATE, Kind.UPDATE_REPLACE],
} as const;

const topNames = (leaves: readonly Leaf[]): string[] => [...new Set(leaves.map(({ path }) => String(path[0])))];

/** A leaf whose path the engine could not read is shown as a change of the map that holds it. */
function readable(leaf: Leaf): Leaf {
  const cut = leaf.path.findIndex((step) => !isWritable(step));
  return cut < 0 ? leaf : { ...leaf, path: leaf.path.slice(0, cut), kind: "update" };
}

export function toDiffResponse({
  action,
  leaves,
  deleteFirst,
  losesId,
}: Difference): MessageInitShape<typeof DiffResponseSchema> {
  const forcing = topNames(leaves.filter((leaf) => leaf.replaces));
  // Where two fall on one path, the one that replaces comes last and stays.
  const details = leaves
    .filter(({ display }) => display !== "omitted")
    .map(readable)
    .toSorted((a, b) => Number(a.replaces) - Number(b.replaces))
    .map(({ path, kind, replaces, againstInputs, display }) => [
      formatPath(path),
      { kind: KINDS[display ? "update" : kind][replaces ? 1 : 0], inputDiff: againstInputs },
    ]);
  return {
    changes: action === "none" ? Changes.NONE : Changes.SOME,
    diffs: [...topNames(leaves), ...(losesId ? ["id"] : [])],
    replaces: action === "replace" && forcing.length === 0 ? ["id"] : forcing,
    deleteBeforeReplace: deleteFirst,
    hasDetailedDiff: true,
    detailedDiff: Object.fromEntries(details),
  };
}
