import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { projectPackage } from "../../src/projection/package.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { nodeSdk } from "../../src/sdk/nodejs/index.js";
import { providerBinary, ROOT, scratchDir, TEST_ENV } from "../support/tools.js";

process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;

export const realPackage = async (name) =>
  projectPackage({ name, version: "1.0.0", schema: await loadSchema(providerBinary(name)) });

export const packageOf = (dump, more = {}) =>
  projectPackage({ name: "odd", version: "1.0.0", schema: readSchema(dump), ...more });

export const text = { type: "string", optional: true };
export const many = (block) => ({ nesting_mode: "list", block });
export const one = (block) => ({ ...many(block), max_items: 1 });
const leaf = (name) => ({ attributes: { [name]: text } });

/** Names and texts that no generator would wish for. */
export const ODD = {
  provider: { block: { attributes: { pkg: text, region: text, retries: { type: "number", optional: true } } } },
  resource_schemas: {
    odd_thing: {
      block: {
        description: 'Ends */ early, "quotes" `ticks`\u2028@internal',
        attributes: {
          constructor: text,
          get_provider: text,
          note: text,
          old: { ...text, deprecated: true },
          size: { type: "number", optional: true },
          tags: { type: ["map", "string"], optional: true },
          password: { ...text, sensitive: true },
          token_wo: { ...text, write_only: true },
        },
        block_types: { rule: many(leaf("a")), rule_args: one(leaf("b")), rule_array: one(leaf("c")) },
      },
    },
    odd_thing_state: { block: leaf("a") },
    odd_thing_rule: { block: leaf("a") },
    odd_promise: { block: {} },
  },
  data_source_schemas: {
    odd_thing: {
      block: {
        attributes: { name: text, key: { type: "string", computed: true, sensitive: true } },
        block_types: { result: many(leaf("a")) },
      },
    },
    odd_thing_output: { block: { attributes: { value: { type: "string", computed: true } } } },
  },
  functions: {
    delete: {
      parameters: [{ name: "class", type: "string" }],
      variadic_parameter: { name: "opts", type: ["tuple", ["number", ["object", { a_b: "bool" }]]] },
      return_type: ["list", ["object", { a: "string" }]],
    },
  },
};

/** A project in which each SDK is linked as a `file:` dependency would be. */
export function projectWith(packages, files) {
  const dir = scratchDir();
  const write = (path, content) => {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  };
  const scope = join(dir, "node_modules", "@pulumi");
  mkdirSync(scope, { recursive: true });
  symlinkSync(join(ROOT, "node_modules", "@pulumi", "pulumi"), join(scope, "pulumi"));
  for (const pkg of packages) {
    for (const [path, content] of nodeSdk(pkg)) write(join("sdks", pkg.name, path), content);
    symlinkSync(join(dir, "sdks", pkg.name), join(scope, pkg.name));
  }
  for (const [path, content] of Object.entries(files)) write(path, content);
  return dir;
}

export const run = (cwd, program, args, env = {}) =>
  new Promise((resolve) => {
    execFile(program, args, { cwd, env: { ...TEST_ENV, ...env }, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr }),
    );
  });
