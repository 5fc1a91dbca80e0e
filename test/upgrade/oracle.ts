// Flips as OpenTofu's own schema dumps show them. Nothing here uses Spandrel's code.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderWith, run } from "../support/cli.js";
import { providerBinary, TEST_ENV, toolPath } from "../support/tools.js";

/** The file that `tofu providers schema -json` writes. It is kept, since one of aws takes many seconds. */
export async function tofuDump(name, version) {
  const path = join(TEST_ENV.SPANDREL_CACHE_DIR, "tofu-dumps", `${name}-${version}.json`);
  if (existsSync(path)) return path;
  const source = `registry.terraform.io/hashicorp/${name}`;
  const dir = folderWith({
    "main.tf": `terraform {\n required_providers {\n ${name} = { source = "${source}" }\n }\n}\n`,
    tofurc: `provider_installation {\n dev_overrides {\n "${source}" = "${dirname(providerBinary(name, version))}"\n }\n}\n`,
  });
  const env = { TF_CLI_CONFIG_FILE: join(dir, "tofurc") };
  const { status, stdout, stderr } = await run(dir, toolPath("tofu"), ["providers", "schema", "-json"], env);
  if (status !== 0) throw new Error(stderr);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.${process.pid}`, stdout);
  renameSync(`${path}.${process.pid}`, path);
  return path;
}

/** Each type's block, by `KIND TYPE`. */
export async function tofuTypes(name, version) {
  const [dump] = Object.values(JSON.parse(readFileSync(await tofuDump(name, version), "utf8")).provider_schemas);
  const listed = (kind, schemas) =>
    Object.entries(schemas ?? {}).map(([type, { block }]) => [`${kind} ${type}`, block]);
  return new Map([
    ["provider ", dump.provider.block],
    ...listed("resource", dump.resource_schemas),
    ...listed("data", dump.data_source_schemas),
  ]);
}

function fromType(type) {
  const many = type[0] === "list" || type[0] === "set";
  const item = many ? type[1] : type;
  if (item[0] !== "object") return { many, item: JSON.stringify(item) };
  const attributes = Object.fromEntries(Object.entries(item[1]).map(([name, type]) => [name, { type }]));
  return { many, item: "object", inner: { attributes } };
}

const fromNesting = ({ nesting_mode: mode, max_items: max }, inner) => ({
  many: (mode === "list" || mode === "set") && max !== 1,
  item: mode === "map" ? "map" : "object",
  inner,
});

function fieldOf({ attributes = {}, block_types: blocks = {} }, name) {
  if (Object.hasOwn(blocks, name)) return fromNesting(blocks[name], blocks[name].block);
  if (!Object.hasOwn(attributes, name)) return undefined;
  const { type, nested_type: nested } = attributes[name];
  return nested ? fromNesting(nested, nested) : fromType(type);
}

/** The fields that both blocks have with the same sort of item, as `[name, before, after]`. */
export const survivors = (before, after) =>
  Object.keys({ ...before.attributes, ...before.block_types })
    .map((name) => [name, fieldOf(before, name), fieldOf(after, name)])
    .filter(([, old, now]) => old.item === now?.item);

function flipsIn(before, after, prefix, found) {
  for (const [name, old, now] of survivors(before, after)) {
    if (old.item === "object" && old.many !== now.many)
      found.push(`${prefix}${name} ${now.many ? "widened" : "narrowed"}`);
    if (old.inner) flipsIn(old.inner, now.inner, `${prefix}${name}.`, found);
  }
}

/** Each as `KIND TYPE PATH CHANGE`. */
export function flipsBetween(before, after) {
  const found = [];
  for (const [key, block] of before) if (after.has(key)) flipsIn(block, after.get(key), `${key} `, found);
  return found.sort();
}
