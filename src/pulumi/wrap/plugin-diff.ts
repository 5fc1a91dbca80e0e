// Reading a plugin's response to `Diff`, and turning it into a replacement.
import { create } from "@bufbuild/protobuf";
import {
  DiffResponse_Changes as Changes,
  type DiffResponse,
  DiffResponseSchema,
  PropertyDiff_Kind as Kind,
} from "../../gen/pulumi_pb.js";
import type { Order } from "../../lifecycle/reason.js";
import { decode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import { ANY, overlap, type Path } from "../../values/path.js";
import { type Leaf, toDiffResponse } from "../protocol/difference.js";
import { type Edit, outsideSecrets, readPath } from "./edit.js";

export type PluginDiff =
  | { readonly kind: "refused" }
  | {
      readonly kind: "given";
      /** The paths that it says have changed; undefined if it leaves that to the engine. */
      readonly changed: readonly Path[] | undefined;
      /** The paths for which it replaces. */
      readonly forced: readonly Path[];
    };

const REPLACING: Partial<Record<Kind, Kind>> = {
  [Kind.ADD]: Kind.ADD_REPLACE,
  [Kind.DELETE]: Kind.DELETE_REPLACE,
  [Kind.UPDATE]: Kind.UPDATE_REPLACE,
};

/** A path up to its first position. A plugin may number the members of a set in another way than the program. */
function stem(text: string): Path {
  const steps = readPath(text).map((step) => (step === ANY ? "*" : step));
  const position = steps.findIndex((step) => typeof step === "number");
  return position > 0 ? steps.slice(0, position) : steps;
}

export function pluginDiffIn(reply: Uint8Array | StatusError): PluginDiff {
  if (reply instanceof StatusError) return { kind: "refused" };
  const { changes, diffs, replaces, detailedDiff, hasDetailedDiff } = decode(DiffResponseSchema, reply);
  if (changes === Changes.NONE) return { kind: "given", changed: [], forced: [] };
  const details = hasDetailedDiff ? Object.entries(detailedDiff) : [];
  const withCoarse = (exact: Path[], names: readonly string[]): Path[] => [
    ...exact,
    ...names.map(stem).filter((name) => !exact.some((path) => overlap(path, name))),
  ];
  const changed = withCoarse(
    details.map(([path]) => stem(path)),
    [...diffs, ...replaces],
  );
  const forcing = details.filter(([, { kind }]) => REPLACING[kind] === undefined);
  return {
    kind: "given",
    changed: changes === Changes.SOME && changed.length > 0 ? changed : undefined,
    forced: withCoarse(
      forcing.map(([path]) => stem(path)),
      replaces,
    ),
  };
}

/** A response that names these leaves and replaces for none. */
export const updateOf = (leaves: readonly Leaf[]): DiffResponse =>
  create(DiffResponseSchema, toDiffResponse({ action: "update", leaves, deleteFirst: false }));

/** The response, with these paths as further changes. */
export function withUpdates(response: DiffResponse, paths: readonly Path[], { properties }: Edit): DiffResponse {
  const leaf = { kind: "update", replaces: false, againstInputs: true } as const;
  const more = updateOf(paths.map((path) => ({ ...leaf, path: outsideSecrets(path, properties) })));
  return {
    ...response,
    changes: Changes.SOME,
    diffs: [...new Set([...response.diffs, ...more.diffs])],
    detailedDiff: response.hasDetailedDiff ? { ...more.detailedDiff, ...response.detailedDiff } : {},
  };
}

/** The response, made to replace for these paths. Without an order, the plugin's stands. */
export function replacing(response: DiffResponse, paths: readonly Path[], order: Order | undefined): DiffResponse {
  const details = Object.entries(response.detailedDiff).map(([text, detail]) => {
    const isCause = paths.some((path) => overlap(path, stem(text)));
    return [text, isCause ? { ...detail, kind: REPLACING[detail.kind] ?? detail.kind } : detail] as const;
  });
  return {
    ...response,
    changes: Changes.SOME,
    replaces: [...new Set([...response.replaces, ...paths.map(([name]) => String(name))])],
    deleteBeforeReplace: order ? order === "delete-first" : response.deleteBeforeReplace,
    detailedDiff: Object.fromEntries(details),
  };
}
