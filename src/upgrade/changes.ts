import { resourceShape } from "../projection/resource-shape.js";
import { blockComparer, type Located, pairTypes, type TypePair } from "../schema/compare.js";
import type { Block, ProviderSchema } from "../schema/model.js";
import { BREAKS_BOTH, BREAKS_NOBODY, BREAKS_PULUMI, type Change, type Difference } from "./change.js";
import { compareField, deprecationDifferences } from "./compare-field.js";

function compareType({ kind, before, after }: TypePair): Difference[] {
  const noun = kind === "data" ? "data source" : kind;
  if (!after) return [{ change: "removed", breaks: BREAKS_BOTH, summary: `the ${noun} is gone` }];
  if (!before) return [{ change: "added", breaks: BREAKS_NOBODY, summary: `new ${noun}` }];
  const differences = deprecationDifferences(before.block.deprecated, after.block.deprecated);
  if (kind !== "resource" || before.version === after.version) return differences;
  const move = `state schema version ${before.version} becomes ${after.version}`;
  const [breaks, consequence] =
    after.version > before.version
      ? [BREAKS_NOBODY, "once state is upgraded, the old provider cannot read it"]
      : [BREAKS_BOTH, "state that the old provider wrote cannot be read"];
  return [...differences, { change: "schema-version", breaks, summary: `${move}: ${consequence}` }];
}

/**
 * A resource's `id` is apart. SDKv2 (CoreConfigSchema in helper/schema/core_schema.go) declares each as optional though none can be set, and Pulumi shows
 * a configurable one under a name made from the type's.
 */
function compareId(
  type: string,
  before: Block,
  after: Block,
  found: readonly Located<Difference>[],
): Located<Difference>[] {
  const [provider = "", ...noun] = type.split("_");
  const nameIn = (block: Block): string | undefined =>
    resourceShape(block, provider, noun.join("_") || type, undefined).forms.get("id")?.[0]?.name;
  const [oldName, newName] = [nameIn(before), nameIn(after)];
  const implicit = before.fields.get("id")?.computed === true;
  const rest = found.filter(
    ({ path, difference }) => !(implicit && `${path}` === "id" && difference.change === "now-read-only"),
  );
  if (oldName === undefined || oldName === newName || !after.fields.has("id")) return rest;
  const summary = `${oldName} becomes ${newName ?? "the resource's own id"}`;
  return [...rest, { path: ["id"], difference: { change: "renamed", breaks: BREAKS_PULUMI, summary } }];
}

/** Every change between two versions of a provider, at every path, by kind and type. */
export function listChanges(from: ProviderSchema, to: ProviderSchema): Change[] {
  const compare = blockComparer(compareField);
  return pairTypes(from, to).flatMap((pair) => {
    const { kind, type, before, after } = pair;
    const own = compareType(pair).map((each): Change => ({ kind, type, path: "", ...each }));
    if (!before || !after) return own;
    const found = compare(before.block, after.block);
    const inside = kind === "resource" ? compareId(type, before.block, after.block, found) : found;
    return own.concat(inside.map(({ path, difference }) => ({ kind, type, path: path.join("."), ...difference })));
  });
}
