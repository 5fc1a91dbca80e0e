import type { Block, Field, ProviderSchema, TypeSchema } from "./model.js";
import { innerBlock } from "./walk.js";

export type TypeKind = "resource" | "data" | "provider";

/** One resource type, data source or provider configuration in two versions. At least one side is there. */
export interface TypePair {
  readonly kind: TypeKind;
  /** Empty for the provider's configuration. */
  readonly type: string;
  readonly before: TypeSchema | undefined;
  readonly after: TypeSchema | undefined;
}

/** One field in two versions of a block. At least one side is there. */
export interface FieldPair {
  readonly name: string;
  readonly before: Field | undefined;
  readonly after: Field | undefined;
  readonly parents: { readonly before: Block; readonly after: Block };
  /** False inside an object type, whose members have no flags such as `required` of their own. */
  readonly flagged: boolean;
}

export interface Located<T> {
  readonly path: readonly string[];
  readonly difference: T;
}

const union = (a: Iterable<string>, b: Iterable<string>): string[] => [...new Set([...a, ...b])].sort();

export function pairTypes(before: ProviderSchema, after: ProviderSchema): TypePair[] {
  const pairs = (kind: TypeKind, catalog: "resources" | "dataSources"): TypePair[] =>
    union(before[catalog].names, after[catalog].names).map((type) => ({
      kind,
      type,
      before: before[catalog].get(type),
      after: after[catalog].get(type),
    }));
  const config = ({ config }: ProviderSchema): TypeSchema => ({ version: 0, block: config });
  return [
    { kind: "provider", type: "", before: config(before), after: config(after) },
    ...pairs("resource", "resources"),
    ...pairs("data", "dataSources"),
  ];
}

/**
 * Returns a function that lists what `inspect` finds in two blocks, at every depth. Each pair of blocks is compared
 * once: aws repeats some thousands of times.
 */
export function blockComparer<T>(
  inspect: (pair: FieldPair) => readonly T[],
): (before: Block, after: Block) => readonly Located<T>[] {
  const known = new Map<Block, Map<Block, readonly Located<T>[]>>();

  function compareField(pair: FieldPair): Located<T>[] {
    const { name, before, after } = pair;
    const own = inspect(pair).map((difference) => ({ path: [name], difference }));
    const [from, to] = [before && innerBlock(before), after && innerBlock(after)];
    if (!from || !to) return own;
    const below = compare({ before: from, after: to }, { flagged: Boolean(before?.nested && after?.nested) });
    return [...own, ...below.map(({ path, difference }) => ({ path: [name, ...path], difference }))];
  }

  function compare(parents: FieldPair["parents"], { flagged }: Pick<FieldPair, "flagged">): readonly Located<T>[] {
    const { before, after } = parents;
    const row = known.get(before) ?? new Map<Block, readonly Located<T>[]>();
    const found =
      row.get(after) ??
      union(before.fields.keys(), after.fields.keys()).flatMap((name) =>
        compareField({ name, before: before.fields.get(name), after: after.fields.get(name), parents, flagged }),
      );
    known.set(before, row.set(after, found));
    return found;
  }

  return (before, after) => compare({ before, after }, { flagged: true });
}
