import { expect, test } from "vitest";
import { ESCAPED_PROTO_KEY } from "../../src/projection/property-value.js";
import { ODD, packageOf, projectWith, run } from "./packages.js";

const STORY = `
async function story() {
  const sent = {};
  await pulumi.runtime.setMocks({
    newResource({ name, inputs, id }) {
      sent[name] = inputs;
      return { id: id || name, state: { ...inputs, note: null } };
    },
    call({ token, inputs }) {
      sent[token] = inputs;
      if (token.endsWith(":delete")) return { result: [{ a: "b" }] };
      return token.endsWith(":getThing") ? { name: null, key: "k" } : {};
    },
  }, "project", "stack", true);
  const show = async (output) => ({ value: await output.promise(), known: await output.isKnown, secret: await output.isSecret === true });
  const refusal = (act) => { try { act(); } catch (error) { return error.message; } };

  const tags = JSON.parse('{"__proto__": "p", "toString": "s"}');
  const thing = new Thing("thing", { constructor: "c", getProvider: "g", tags, password: "p", tokenWo: "t", nite: 1 });
  const child = new Thing("child", {}, { parent: thing });
  const provider = new odd.Provider("provider", { pkg: "x", region: "r" });
  const read = Thing.get("read", "some-id");
  const seen = {
    note: await show(thing.note),
    password: await show(thing.password),
    member: await show(thing.getProvider_),
    region: await show(provider.region),
    ids: [await child.id.promise(), await read.id.promise()],
    classes: [thing.constructor.name, Thing.isInstance(thing), Thing.isInstance(provider), odd.Provider.isInstance(provider), provider.getPackage()],
    registered: pulumi.runtime.getResourceModule("odd", "index/thingRule", "") !== undefined,
    promised: await odd.getThing({ name: "n" }),
    lifted: await show(odd.getThingOutput2({ name: pulumi.output("n") })),
    unanswered: await show(odd.getThingOutputOutput()),
    called: await show(odd.deleteOutput(pulumi.secret("a"), [[1, {}]])),
    config: [odd.config.region, odd.config.retries],
    refusals: [refusal(() => new Thing("x", { id: "i" })), refusal(() => Thing.get("x", undefined))],
    loaded: Object.keys(require.cache).filter((path) => path.includes("/odd/resources/")).length,
  };
  console.log(JSON.stringify({ ...seen, sent }));
}
story();`;

const HEADS = {
  "index.cjs": 'const pulumi = require("@pulumi/pulumi"), odd = require("./sdks/odd"), { Thing } = odd;',
  "index.mjs": `import * as pulumi from "@pulumi/pulumi"; import * as odd from "@pulumi/odd"; import { Thing } from "@pulumi/odd";
    import { createRequire } from "node:module"; const require = createRequire(import.meta.url);`,
};

test.each(Object.keys(HEADS))("an SDK works from %s", async (file) => {
  const dir = projectWith([packageOf(ODD)], { [file]: HEADS[file] + STORY });
  const env = { PULUMI_CONFIG: JSON.stringify({ "odd:region": "west", "odd:retries": "3" }) };
  const { stdout, stderr } = await run(dir, process.execPath, [file], env);
  expect(stderr).toBe("");

  const { sent, ...seen } = JSON.parse(stdout);
  const known = (value, secret = false) => ({ value, known: true, secret });
  expect(seen).toEqual({
    note: known(undefined),
    password: known("p", true),
    member: known("g"),
    region: known("r"),
    ids: ["child", "some-id"],
    classes: ["Thing", true, false, true, "odd"],
    registered: true,
    promised: { key: "k" },
    lifted: known({ key: "k" }, true),
    unanswered: { known: false, secret: false },
    called: known([{ a: "b" }], true),
    config: ["west", 3],
    refusals: [expect.stringContaining("id is not an input"), expect.stringContaining("needs the ID")],
    loaded: 2,
  });
  expect(sent.thing).toMatchObject({ constructor: "c", nite: 1, password: { value: "p" }, tokenWo: { value: "t" } });
  expect(Object.keys(sent.thing.tags).sort()).toEqual([ESCAPED_PROTO_KEY, "toString"]);
  expect(sent["odd:index/delete:delete"]).toEqual({ class: "a", opts: [[1, {}]] });
});

test("an error inside a constructor keeps its stack trace, though Pulumi's debug traces are skipped", async () => {
  const program = `${HEADS["index.cjs"]}
const format = Error.prepareStackTrace;
function failing() { throw new Error(new Error("inner").stack); }
pulumi.runtime.setMocks({ newResource: () => ({}), call: () => ({}) }).then(() => {
  try { new Thing("thing", {}, { transformations: [failing] }); } catch (error) { console.log(error.message); }
  console.log("restored:", Error.prepareStackTrace === format);
});`;
  const { stdout } = await run(projectWith([packageOf(ODD)], { "index.cjs": program }), process.execPath, [
    "index.cjs",
  ]);
  expect(stdout).toMatch(/inner\n +at failing .*index\.cjs:3.*restored: true/s);
});
