// Rules without `change` in a plain `pulumi` run, where the provider's side is all there is.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/cli.js";
import { FAILING, stackWith } from "../support/stack.js";

async function stackUnderRules() {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const path = join(stack.dir, "spandrel.yaml");
  const base = readFileSync(path, "utf8");
  const setRules = (...rules) =>
    writeFileSync(path, `${base}rules:\n${rules.map((rule) => `  - { ${rule} }\n`).join("")}`);
  const deletes = () =>
    stack.takeCalls().flatMap(({ operation, values }) => (operation === "delete" ? values.name : []));
  return { ...stack, setRules, deletes };
}

const things =
  (all) =>
  ({ fixture }) => {
    for (const [name, [args, options]] of Object.entries(all)) new fixture.Thing(name, { name, ...args }, options);
  };

const errorsOf = ({ events }) =>
  events
    .flatMap(({ diagnosticEvent: event }) => (event?.severity === "error" && event.urn ? event.message : []))
    .join("")
    .replaceAll(/<\{%.*?%\}>/g, "")
    .trim();

test("a denied delete fails the preview wherever the provider can see it coming", async () => {
  const stack = await stackUnderRules();
  await stack.up(things({ db: [{ zone: "a" }], half: [{ fault: "create-halfway" }] }), {
    ...FAILING,
    args: ["--continue-on-error"],
  });
  const denied = async (program) => errorsOf(await stack.preview(program, FAILING));

  stack.setRules("address: db, then: deny");
  const { urn } = stack.resources().db;
  const forced = await denied(things({ db: [{ zone: "b" }] }));
  expect(forced).toContain("Delete denied by a rule");
  expect(forced.split("\n").at(-1)).toBe(`  SPANDREL_ALLOW='${urn}' pulumi up --stack test`);
  const byOption = things({ db: [{ zone: "a", value: "v" }, { replaceOnChanges: ["value"] }] });
  expect(await denied(byOption)).toContain("Delete denied by a rule");
  const moved = ({ fixture }) =>
    void new fixture.Thing("db", { name: "db", zone: "a" }, { provider: new fixture.Provider("other") });
  expect(await denied(moved)).toContain("a change of provider");

  const aliased = things({ free: [{ name: "db", zone: "a" }, { aliases: [{ name: "db" }] }] });
  expect(await denied(aliased)).toContain("Move denied by a rule");
  stack.setRules("address: [db, free, half], then: deny");
  expect(await denied(things({ half: [{}] }))).toContain("failed halfway");
  expect((await stack.preview(aliased)).actions.free).toBe("same");
});

test("the command that a refusal prints deletes that one object; forget prints the ID, and warn warns", async () => {
  const stack = await stackUnderRules();
  await stack.up(things({ "it's": [{}], other: [{}], left: [{}], watched: [{}] }));
  const { id } = stack.resources().left;
  stack.setRules("address: left, then: forget", "address: watched, then: warn", "address: [it*, other], then: deny");

  const { text } = await stack.up(things({ "it's": [{}], other: [{}] }), {
    env: { SPANDREL_ALLOW: "urn:pulumi:prod::*" },
  });
  expect(text).toContain(`stays in the service, with the ID "${id}".`);
  expect(text).toMatch(/warning: Warned of by a rule/);
  expect(text).toMatch(/warning: SPANDREL_ALLOW: .* allows nothing/);
  expect(stack.deletes()).toEqual(["watched"]);

  const refused = await stack.destroy({ ...FAILING, args: ["--target", stack.resources()["it's"].urn] });
  expect([refused.ok, stack.deletes()]).toEqual([false, []]);
  const command = errorsOf(refused).split("\n").at(-1);
  const ran = await run(stack.dir, "sh", ["-c", `${command} --yes --skip-preview`], stack.env);
  expect([ran.status, stack.deletes()], ran.stdout + ran.stderr).toEqual([0, ["it's"]]);
});

test("a refusal gives the old and the new value, unless one is secret", async () => {
  const stack = await stackUnderRules();
  const program =
    (v) =>
    ({ fixture, pulumi }) =>
      void new fixture.Thing("it", { name: "it", value: v, password: `p${v}`, tags: { a: pulumi.secret(`t${v}`) } });
  await stack.up(program("1"));
  stack.setRules("resource: fixture_thing, change: [value, password, tags, tags_all], then: forbid");
  const said = errorsOf(await stack.preview(program("2"), FAILING));
  expect(said.match(/`\S+` goes from .*?\./g)).toEqual(['`value` goes from "1" to "2".']);
});
