import { UserError } from "../errors/user-error.js";
import { containsDynamic, MAX_DEPTH, type Type, typeFromJson } from "../values/type.js";
import type { AttributeDump, BlockDump, NestedBlockDump } from "./dump.js";
import type { Block, Field, Nested, Nesting } from "./model.js";

const NESTINGS: readonly Nesting[] = ["single", "group", "list", "set", "map"];

const deprecation = (dump: AttributeDump | BlockDump): string | undefined =>
  dump.deprecated ? (dump.deprecation_message ?? "") : undefined;

function nestedType({ nesting, block }: Nested): Type {
  return nesting === "single" || nesting === "group" ? block.type : { kind: nesting, element: block.type };
}

/** Returns a reader that gives equal blocks one object: a single aws resource spells out 21,000, most of them alike. */
export function blockReader(): (dump: BlockDump) => Block {
  const blocks = new Map<string, Block>();
  /** A dump straight from a provider shares its equal parts. Each was within the limit down to this depth. */
  const read = new WeakMap<BlockDump, { block: Block; depth: number }>();
  const serials = new Map<Block, number>();

  function readNested(name: string, dump: NestedBlockDump, depth: number): Nested {
    const nesting = NESTINGS.find((mode) => mode === dump.nesting_mode);
    if (!nesting) throw new UserError(`\`${name}\` has the unknown nesting mode ${JSON.stringify(dump.nesting_mode)}`);
    const block = readBlock(dump.block ?? {}, depth + 1);
    return { nesting, block, minItems: dump.min_items ?? 0, maxItems: dump.max_items ?? 0 };
  }

  function readAttribute(name: string, dump: AttributeDump, depth: number): Field {
    const inner = dump.nested_type;
    const nested = inner && readNested(name, { ...inner, block: { attributes: inner.attributes } }, depth);
    return {
      name,
      kind: "attribute",
      type: nested ? nestedType(nested) : typeFromJson(dump.type),
      nested,
      required: dump.required === true,
      optional: dump.optional === true,
      computed: dump.computed === true,
      sensitive: dump.sensitive === true,
      writeOnly: dump.write_only === true,
      description: dump.description ?? "",
      deprecated: deprecation(dump),
    };
  }

  function blockField(name: string, nested: Nested): Field {
    const { nesting, block } = nested;
    const mixed = (nesting === "list" || nesting === "map") && containsDynamic(block.type);
    return {
      name,
      kind: "block",
      type: mixed ? { kind: nesting, element: block.type, mixed } : nestedType(nested),
      nested,
      required: nested.minItems > 0,
      optional: nested.minItems === 0,
      computed: false,
      sensitive: false,
      writeOnly: false,
      description: nested.block.description,
      deprecated: nested.block.deprecated,
    };
  }

  function readBlock(dump: BlockDump, depth: number): Block {
    const earlier = read.get(dump);
    if (earlier && depth <= earlier.depth) return earlier.block;
    const block = buildBlock(dump, depth);
    read.set(dump, { block, depth });
    return block;
  }

  function buildBlock(dump: BlockDump, depth: number): Block {
    if (depth > MAX_DEPTH / 2) throw new UserError(`blocks are nested more than ${MAX_DEPTH / 2} deep`);
    const children = Object.entries(dump.block_types ?? {}).map(
      ([name, child]) => [name, readNested(name, child, depth)] as const,
    );
    const key = JSON.stringify([
      dump.attributes,
      dump.description,
      deprecation(dump),
      children.map(([name, { nesting, block, minItems, maxItems }]) => [
        name,
        nesting,
        serials.get(block),
        minItems,
        maxItems,
      ]),
    ]);
    const known = blocks.get(key);
    if (known) return known;

    const fields = [
      ...Object.entries(dump.attributes ?? {}).map(([name, attribute]) => readAttribute(name, attribute, depth)),
      ...children.map(([name, nested]) => blockField(name, nested)),
    ].sort((a, b) => (a.name < b.name ? -1 : 1));
    const block: Block = {
      fields: new Map(fields.map((field) => [field.name, field])),
      type: { kind: "object", attributes: new Map(fields.map((field) => [field.name, field.type])) },
      description: dump.description ?? "",
      deprecated: deprecation(dump),
    };
    blocks.set(key, block);
    serials.set(block, serials.size);
    return block;
  }

  return (dump) => readBlock(dump, 0);
}
