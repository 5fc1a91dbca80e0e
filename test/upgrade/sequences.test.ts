// Generated schemas through random sequences of flips and additions.
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { load, store } from "../../src/lifecycle/stored.js";
import { keepNames } from "../../src/projection/carry-names.js";
import { projectPackage } from "../../src/projection/package.js";
import { keptNamesOf } from "../../src/projection/places.js";
import { NO_SECRETS } from "../../src/projection/secrecy.js";
import { objectIn } from "../../src/projection/shape.js";
import { toConfig } from "../../src/projection/to-config.js";
import { toOutputs } from "../../src/projection/to-properties.js";
import { readRecord, writeRecord } from "../../src/pulumi/state/record.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { fromJson, toJson } from "../../src/values/json.js";

/** Chosen to collide: with each other's plurals, with the suffixed names, and with themselves. */
const NAMES = [
  "rule",
  "rules",
  "rule_list",
  "rule_item",
  "rules_item",
  "rules_list",
  "policy",
  "policies",
  "units",
  "media",
];

const MODES = {
  one: { nesting_mode: "list", max_items: 1 },
  oneOfSet: { nesting_mode: "set", max_items: 1 },
  single: { nesting_mode: "single" },
  list: { nesting_mode: "list" },
  set: { nesting_mode: "set" },
};

/** A field's life: the version that adds it, and for a block its mode in each version. */
const fieldsOf = (depth) =>
  fc.uniqueArray(
    fc.record({
      name: fc.constantFrom(...NAMES),
      since: fc.constantFrom(0, 0, 0, 1, 2, 3),
      modes: fc.array(fc.constantFrom(...Object.keys(MODES)), { minLength: 5, maxLength: 5 }),
      inner: depth > 0 ? fc.option(fieldsOf(depth - 1), { freq: 4 }) : fc.constant(null),
    }),
    { selector: ({ name }) => name, minLength: 1, maxLength: 4 },
  );

const present = (fields, version) => fields.filter(({ since }) => since <= version);

function blockAt(fields, version) {
  const block = { attributes: { text: { type: "string", optional: true } }, block_types: {} };
  for (const { name, modes, inner } of present(fields, version)) {
    if (inner) block.block_types[name] = { ...MODES[modes[version]], block: blockAt(inner, version) };
    else block.attributes[name] = { type: "string", optional: true };
  }
  return block;
}

function schemaAt(fields, version) {
  const type = { block: blockAt(fields, version) };
  return readSchema({ provider: type, resource_schemas: { p_thing: type }, data_source_schemas: { p_thing: type } });
}

/** The Terraform JSON, under `version`, of a program that sets all that version `written` had, each to its own path. */
function expected(fields, written, version, path = "") {
  const entries = present(fields, version).map(({ name, since, modes, inner }) => {
    const isList = inner && modes[version] !== "single";
    if (since > written) return [name, isList ? [] : null];
    const item = inner ? expected(inner, written, version, `${path}/${name}`) : `${path}/${name}`;
    return [name, isList ? [item] : item];
  });
  return { text: path, ...Object.fromEntries(entries) };
}

/** That program, with any of the names that its version offers. */
function programFor(shape, random, path = "") {
  const entries = [...shape.forms].map(([field, forms]) => {
    const { name, shape: own, count } = forms[random.next().value % forms.length];
    const inner = objectIn(own);
    const item = inner ? programFor(inner, random, `${path}/${field}`) : field === "text" ? path : `${path}/${field}`;
    return [name, count === "many" ? [item] : item];
  });
  return new Map(entries);
}

const plain = (value) =>
  value instanceof Map
    ? Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]))
    : Array.isArray(value)
      ? value.map(plain)
      : value;

const shapesOf = (pkg) => [pkg.config, ...[pkg.resources, pkg.dataSources].map((all) => [...all.values()][0].shape)];

/** A provider that, as most do, reads a state of its own version strictly by its schema. */
const providerOf = (schema) => ({
  schema,
  upgradeState: async (type, { json }) => ({
    diagnostics: [],
    value: fromJson(json, schema.resources.get(type).block.type),
  }),
});

test("every earlier program yields the same configuration, and every earlier state loads", async () => {
  let flipped = 0;
  async function play(fields, random) {
    const history = [];
    let pkg = null;
    for (let version = 0; version < 5; version++) {
      const source = { name: "p", version: `${version}.0.0`, schema: schemaAt(fields, version) };
      const names = pkg ? parse(stringify(keepNames(pkg, projectPackage(source)))) : {};
      pkg = projectPackage({ ...source, kept: keptNamesOf(names, {}) });
      flipped += Object.keys(names).length;
      // Locking the same version again changes nothing.
      expect(JSON.stringify(keepNames(pkg, projectPackage(source)))).toBe(JSON.stringify(names));

      const shapes = shapesOf(pkg);
      const [, resource] = shapes;
      const programs = shapes.map((shape) => programFor(shape, random));
      const state = toConfig(resource, programs[1]).config;
      const stored = store(pkg.schema, "p_thing", { state, privateBytes: new Uint8Array(), identity: null });
      const record = writeRecord({ type: "p_thing", stored, tainted: false, drifted: [] });
      history.push({ programs, record, outputs: plain(toOutputs(resource, state, NO_SECRETS)) });

      for (const [written, earlier] of history.entries()) {
        const wanted = expected(fields, written, version);
        for (const [index, shape] of shapes.entries()) {
          const { config, problems } = toConfig(shape, earlier.programs[index]);
          expect(problems).toEqual([]);
          expect(JSON.parse(toJson(config, shape.block.type))).toEqual(wanted);
        }
        const old = readRecord(new Map([["__spandrel", earlier.record]])).stored;
        const loaded = await load(providerOf(pkg.schema), "p_thing", old, () => {});
        expect(JSON.parse(toJson(loaded.state, resource.block.type))).toEqual(wanted);
        expect(plain(toOutputs(resource, loaded.state, NO_SECRETS))).toMatchObject(earlier.outputs);
      }
    }
  }
  const choices = fc.infiniteStream(fc.nat(1));
  await fc.assert(fc.asyncProperty(fieldsOf(2), choices, play), { seed: 20_240_404, numRuns: 120 });
  expect(flipped).toBeGreaterThan(1000);
});
