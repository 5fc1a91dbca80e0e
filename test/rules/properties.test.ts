// Generated schemas, changes and rules, against a model of the design that knows nothing of src/rules.
import fc from "fast-check";
import { expect, test } from "vitest";
import { planChange } from "../../src/lifecycle/plan.js";
import { proposedState } from "../../src/lifecycle/proposed.js";
import { NO_INSTANCE } from "../../src/lifecycle/provider.js";
import { withRules } from "../../src/planning/with-rules.js";
import { compileCondition } from "../../src/rules/cel/condition.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { equal } from "../../src/values/equality.js";
import { parsePattern } from "../../src/values/path.js";
import { childAt, UNKNOWN, withEntry } from "../../src/values/value.js";
import { computed, objectFor, optional } from "../support/values.js";

const RUNS = { seed: 20_260_301, numRuns: 1000 };
const word = fc.constantFrom("x", "y");
const member = fc.record({ a: word, b: word }, { noNullPrototype: true });
const members = { attributes: { a: optional(), b: optional() } };
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const sorted = (items) => [...new Set(items.map((item) => JSON.stringify(item)))].sort();

/** For each kind of field: its schema, its values, the parts of it that a rule may name, and those that differ. */
const KINDS = {
  text: { attribute: optional(), values: fc.option(word), parts: [], differing: (a, b) => (a === b ? [] : [""]) },
  map: {
    attribute: optional(["map", "string"]),
    values: fc.record({ k: word, l: word }, { requiredKeys: [] }),
    parts: [".k", ".*"],
    differing: (a, b) => ["k", "l"].filter((key) => a[key] !== b[key]).map((key) => `.${key}`),
  },
  list: {
    attribute: optional(["list", "string"]),
    values: fc.array(word, { maxLength: 2 }),
    parts: ["[0]", "[1]"],
    differing: (a, b) => [0, 1].filter((index) => a[index] !== b[index]).map((index) => `[${index}]`),
  },
  blocks: {
    block: { nesting_mode: "list", block: members },
    values: fc.array(member, { maxLength: 2 }),
    parts: [".a", "[0]", "[1].b"],
    differing: (a, b) =>
      [0, 1].flatMap((at) => ["a", "b"].filter((key) => a[at]?.[key] !== b[at]?.[key]).map((key) => `[${at}].${key}`)),
  },
  set: {
    block: { nesting_mode: "set", block: members },
    values: fc.array(member, { maxLength: 2 }),
    parts: [],
    differing: (a, b) => (same(sorted(a), sorted(b)) ? [] : [""]),
  },
};

const CONDITIONS = [
  { text: undefined, holds: () => true },
  { text: 'new.mode == "x"', holds: (mode) => mode === "x" },
  { text: 'old.mode == "x" && new.mode != "x"', holds: (mode) => mode !== "x" },
].map((each) => ({ ...each, condition: each.text && compileCondition(each.text, 1) }));

const field = fc
  .constantFrom(...Object.keys(KINDS))
  .chain((kind) =>
    fc.record({ kind: fc.constant(kind), forces: fc.boolean(), old: KINDS[kind].values, now: KINDS[kind].values }),
  );

const scenario = fc.array(field, { minLength: 1, maxLength: 3 }).chain((list) => {
  const fields = list.map((each, index) => ({ ...each, name: `f${index}` }));
  const paths = fields.flatMap(({ name, kind }) => ["", ...KINDS[kind].parts].map((part) => name + part));
  const rule = fc.record({
    action: fc.constantFrom("replace", "keep", "forget", "deny"),
    path: fc.constantFrom("*", ...paths),
    when: fc.nat(CONDITIONS.length - 1),
  });
  return fc.record({ fields: fc.constant(fields), rules: fc.array(rule, { maxLength: 3 }), mode: word });
});

const toRule = ({ action, path, when }, line) => ({
  file: "spandrel.yaml",
  line,
  action,
  resources: [{ value: "made_*", line }],
  addresses: [],
  depth: 0,
  changes: [{ value: parsePattern(path), line }],
  condition: CONDITIONS[when].condition,
});

/** A provider of this schema, and an object of it that is to change. */
function world({ fields }, mode) {
  const entries = (key) => fields.flatMap(({ name, kind }) => (KINDS[kind][key] ? [[name, KINDS[kind][key]]] : []));
  const attributes = { id: computed(), mode: optional(), ...Object.fromEntries(entries("attribute")) };
  const dump = { attributes, block_types: Object.fromEntries(entries("block")) };
  const schema = readSchema({ resource_schemas: { made_thing: { block: dump } } });
  const { block } = schema.resources.get("made_thing");
  const side = (key, more) => objectFor(block, { ...Object.fromEntries(fields.map((f) => [f.name, f[key]])), ...more });
  const applied = [];
  const provider = {
    schema,
    plan: async ({ prior, proposed }) => ({
      diagnostics: [],
      legacy: false,
      planned: { ...NO_INSTANCE, state: prior.state === null ? withEntry(proposed, "id", UNKNOWN) : proposed },
      requiresReplace: fields
        .filter(({ name, forces }) => forces && !equal(childAt(prior.state, name), childAt(proposed, name)))
        .map(({ name }) => [name]),
    }),
    apply: async (request) => applied.push(request) && { diagnostics: [], legacy: false, result: request.planned },
  };
  const prior = { ...NO_INSTANCE, state: side("old", { id: "old", mode: "x" }) };
  return { provider, applied, block, prior, config: side("now", { mode }) };
}

/** What comes of the change: none, recorded, update, replace, forget, denied or stopped. */
async function outcome(story, mode) {
  const { provider, applied, prior, config } = world(story, mode);
  const ruled = withRules(provider, { rules: story.rules.map(toRule) });
  const plan = await planChange(ruled, prior, { type: "made_thing", config, ignore: [] }, () => {}).catch((error) => {
    if (!error.diagnostics?.[0].reason) throw error;
    return { action: error.diagnostics[0].reason.kind === "deny" ? "denied" : "stopped" };
  });
  if (plan.action !== "update" || mode === "?") return plan.action;
  const { result } = await ruled.apply(plan.step);
  expect(equal(withEntry(result.state, "id", null), config)).toBe(true);
  return applied.length === 0 ? "recorded" : applied[0].prior === null ? "forget" : "update";
}

function covers(pattern, path) {
  const source = pattern.replaceAll(/[[\]]/g, "\\$&").replaceAll(".", "(\\[\\d\\])?\\.").replace("*", "\\w+");
  return RegExp(`^${source}($|[.[])`).test(path);
}

function expected({ fields, rules, mode }) {
  const changes = [...fields, { name: "mode", kind: "text", forces: false, old: "x", now: mode }].flatMap((each) =>
    KINDS[each.kind].differing(each.old, each.now).map((part) => ({
      forces: each.forces,
      action: rules.find(({ path, when }) => covers(path, each.name + part) && CONDITIONS[when].holds(mode))?.action,
    })),
  );
  const forcing = (wanted) => changes.some(({ forces, action }) => forces && action === wanted);
  if (forcing("deny")) return "denied";
  if (forcing("forget")) return "forget";
  if (forcing(undefined) || changes.some(({ action }) => action === "replace")) return "replace";
  if (changes.length === 0) return "none";
  return changes.every(({ action }) => action === "keep") ? "recorded" : "update";
}

test("without a rule that matches, the plan is the provider's own", async () => {
  const never = compileCondition('old.mode == "y"', 1);
  const property = fc.asyncProperty(scenario, async (story) => {
    const { provider, block, prior, config } = world(story, story.mode);
    const request = { type: "made_thing", prior, config, proposed: proposedState(block, prior.state, config) };
    const own = await provider.plan(request);
    for (const rules of [[], story.rules.map((rule, line) => ({ ...toRule(rule, line), condition: never }))])
      expect(await withRules(provider, { rules }).plan(request)).toEqual(own);
  });
  await fc.assert(property, { ...RUNS, numRuns: 300 });
});

test("each change ends as the design says, so one that keep, forget or deny covers never reaches a delete", async () => {
  const seen = new Set();
  const property = fc.asyncProperty(scenario, async (story) => {
    const found = await outcome(story, story.mode);
    seen.add(found);
    expect(found).toBe(expected(story));
  });
  await fc.assert(property, RUNS);
  expect([...seen].sort()).toEqual(["denied", "forget", "none", "recorded", "replace", "update"]);
});

test("with a value unknown, only what every value would replace is replaced", async () => {
  const property = fc.asyncProperty(scenario, async (story) => {
    // A rule for every path takes the unknown itself for a change, as a provider would.
    fc.pre(!story.rules.some(({ action, path }) => action === "replace" && path === "*"));
    if ((await outcome(story, "?")) !== "replace") return;
    expect(["x", "y"].map((mode) => expected({ ...story, mode }))).toEqual(["replace", "replace"]);
  });
  await fc.assert(property, RUNS);
});
