// Two versions of a provider, between which every kind of change happens.
import { folderWith } from "../support/cli.js";

const text = { type: "string", optional: true };
const leaf = { attributes: { text } };
const many = (block = leaf) => ({ nesting_mode: "list", block });
const one = (block = leaf) => ({ ...many(block), max_items: 1 });
const tree = (depth, end) => ({ block_types: { end, ...(depth > 0 && { not: one(tree(depth - 1, end)) }) } });

export const HOSTILE =
  '</td></table><script>window.ran=1</script><img src=x onerror="window.ran=1"> | [a](http://127.0.0.1/) @team `x`\n# big \x1b[2J\u202e';

export const OLD = {
  provider: { block: { block_types: { role: one() } } },
  resource_schemas: {
    p_gone: { block: leaf },
    p_tree: { block: tree(5, one()) },
    p_thing: {
      block: {
        attributes: { dropped: text, size: text, zone: text, token: text, dated: text },
        block_types: { rule: one(), filter: many(), single: one() },
      },
    },
  },
  data_source_schemas: { p_thing: { block: { block_types: { outer: many({ block_types: { inner: one() } }) } } } },
};

export const NEW = {
  provider: { block: { block_types: { role: many() } } },
  resource_schemas: {
    p_new: { block: leaf },
    p_tree: { block: tree(5, many()) },
    p_thing: {
      version: 1,
      block: {
        attributes: {
          [HOSTILE]: text,
          size: { ...text, type: "number" },
          zone: { type: "string", required: true },
          token: { ...text, sensitive: true },
          dated: { ...text, deprecated: true, deprecation_message: HOSTILE },
        },
        block_types: { rule: many(), filter: one(), single: { nesting_mode: "single", block: leaf } },
      },
    },
  },
  data_source_schemas: { p_thing: { block: { block_types: { outer: many({ block_types: { inner: many() } }) } } } },
};

export const dumpOf = (providers) => JSON.stringify({ format_version: "1.0", provider_schemas: providers });

/** A folder with old.json and new.json. */
export const folderWithBoth = (more = {}) =>
  folderWith({
    "old.json": dumpOf({ "example.com/acme/p": OLD }),
    "new.json": dumpOf({ "example.com/acme/p": NEW }),
    ...more,
  });
