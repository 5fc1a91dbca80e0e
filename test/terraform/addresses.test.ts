// `address` on the rules that shape a plan, whose provider is never told one.
import { expect, test } from "vitest";
import { APPLY, appliedModule, encrypting, ok, refused, requiring, said } from "../support/terraform.js";

const HEAD = `${requiring("fixture")}variable "v" { default = "1" }\n`;
const thing = (label, changing, name = label) =>
  `resource "fixture_thing" "${label}" {\n name = "${name}"\n ${changing} = var.v\n}\n`;
const rule = (address, change, action) => `  - { address: "${address}", change: ${change}, then: ${action} }\n`;
const SET_ASIDE = "The plan above is set aside";

async function moduleOf(engine, resources, rules, env = {}) {
  const files = { "main.tf": HEAD + resources, "objects/.keep": "", "spandrel.yaml": `rules:\n${rules}` };
  const module = await appliedModule(engine, files, env);
  const writes = () =>
    module
      .takeLog()
      .map(({ operation, values }) => `${operation} ${values.name}`)
      .sort();
  return { ...module, writes };
}

test("under Terraform, each action holds at its address alone, through drift and a saved plan", async () => {
  const module = await moduleOf(
    "terraform",
    ["ignored", "kept", "forgotten", "other"].map((name) => thing(name, "zone")).join("") +
      ["replaced", "exempt"].map((name) => thing(name, "value")).join(""),
    [
      rule("fixture_thing.ignored", "zone", "ignore"),
      rule("fixture_thing.kept", "zone", "keep"),
      rule("fixture_thing.forgotten", "zone", "forget"),
      rule("fixture_thing.exempt", "value", "allow"),
      rule("fixture_thing.*", "value", "replace"),
    ].join(""),
    { FIXTURE_DIR: "objects" },
  );
  module.write(
    "objects/ignored.json",
    JSON.stringify({ ...JSON.parse(module.read("objects/ignored.json")), zone: "z" }),
  );
  const planned = said(ok(await module.exec(["plan", "-var=v=2", "-out=saved"])));
  expect(planned).toContain("`zone` of fixture_thing.ignored.");
  expect(planned).not.toContain(SET_ASIDE);
  ok(await module.exec(["apply", "saved"]));
  expect(module.writes()).toEqual([
    "create forgotten",
    "create other",
    "create replaced",
    "delete other",
    "delete replaced",
    "update exempt",
  ]);
});

test("where a move or an import belies the stored state, the plan is made again, and nothing is deleted", async () => {
  const module = await moduleOf(
    "tofu",
    thing("old", "zone", "moved") + thing("gone", "value", "imported"),
    rule("fixture_thing.new", "zone", "ignore") +
      rule("fixture_thing.adopted", "value", "allow") +
      rule("fixture_thing.*", "value", "replace"),
    { FIXTURE_DIR: "objects" },
  );
  ok(await module.plain(["state", "rm", "fixture_thing.gone"]));
  module.write(
    "main.tf",
    `${HEAD}${thing("new", "zone", "moved")}${thing("adopted", "value", "imported")}
    moved {\n from = fixture_thing.old\n to = fixture_thing.new\n}
    import {\n to = fixture_thing.adopted\n id = "imported"\n}`,
  );
  refused(await module.exec([...APPLY, "-var=v=2", "-json"]), "the plan does not follow the rules for that address");
  expect(module.writes()).toEqual([]);

  expect(said(ok(await module.exec([...APPLY, "-var=v=2"])))).toContain(SET_ASIDE);
  expect(module.writes()).toEqual(["update imported"]);
});

test("equal twins stop the run only where the rule would treat them differently, and `-target` gets past", async () => {
  const module = await moduleOf(
    "tofu",
    thing("a", "value", "twin") + thing("b", "value", "twin"),
    rule("fixture_thing.b", "value", "replace"),
  );
  ok(await module.exec(["plan", "-detailed-exitcode"]));
  refused(await module.exec([...APPLY, "-var=v=2"]), "fixture_thing.a and fixture_thing.b are equal in every value");
  expect(module.writes()).toEqual([]);
  ok(await module.exec([...APPLY, "-var=v=2", "-target=fixture_thing.a"]));
  expect(module.writes()).toEqual(["update twin"]);
});

test("the address is found in the selected workspace's encrypted state", async () => {
  const module = await moduleOf(
    "tofu",
    encrypting("state") + thing("a", "zone") + thing("b", "zone"),
    rule("fixture_thing.a", "zone", "ignore"),
    { TF_VAR_phrase: "a phrase that is long enough", TF_WORKSPACE: "prod" },
  );
  expect(said(ok(await module.exec([...APPLY, "-var=v=2"])))).not.toContain(SET_ASIDE);
  expect(module.writes()).toEqual(["create b", "delete b"]);
});
