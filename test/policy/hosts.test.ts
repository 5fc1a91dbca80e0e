// The part of the table that every host must decide alike. Each case is one resource, with rules of its own.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOSTS } from "../guarded/pulumi-hosts.js";
import { spandrel } from "../support/cli.js";
import { FAILING } from "../support/stack.js";
import { appliedModule, ok, requiring } from "../support/terraform.js";
import { EVERYWHERE, entryOf, STORED } from "./cases.js";

const CASES = EVERYWHERE.map(([title, rules, edit, decision], index) => {
  const name = `case${index}`;
  const withName = (values) => ({ ...values, tags: { ...values.tags, case: name } });
  const kind = decision.split(":")[0];
  return { title, name, rules, kind, before: withName(STORED), after: withName({ ...STORED, ...edit }) };
});
const DENIED = CASES.filter(({ kind }) => kind === "deny");
const PASSING = CASES.filter(({ kind }) => kind !== "deny");

const kindsOf = (cases, kindOf) => Object.fromEntries(cases.map((each) => [each.title, kindOf(each)]));
const expected = (cases) => kindsOf(cases, ({ kind }) => kind);

function rulesFile(resource, cases = CASES) {
  const rules = cases.flatMap(({ name, rules }) =>
    rules
      .map(entryOf)
      .map((entry) => ({ resource, ...entry, if: `old.tags.case == "${name}" && ${entry.if ?? true}` })),
  );
  return `rules:\n${rules.map((rule) => `  - ${JSON.stringify(rule)}\n`).join("")}`;
}

const configWith = (edited) =>
  requiring("fixture") +
  CASES.map((each) => {
    const { zone, tags } = edited.includes(each) ? each.after : each.before;
    return `resource "fixture_thing" "${each.name}" {\n name = "${each.name}"\n zone = "${zone}"\n tags = ${JSON.stringify(tags)}\n}\n`;
  }).join("");

const eventsIn = ({ stdout }) => stdout.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));

test("the Terraform proxy, the gate and the check of a plan", async () => {
  const module = await appliedModule("tofu", { "main.tf": configWith([]) });
  module.write("main.tf", configWith(CASES));

  // Without an object rule there is no gate, and the proxy denies.
  const ungated = CASES.filter(({ rules }) => rules.every((rule) => entryOf(rule).change));
  module.write("spandrel.yaml", rulesFile("fixture_thing", ungated));
  const events = eventsIn(await module.exec(["plan", "-json"]));
  const errors = events.flatMap(({ diagnostic }) => (diagnostic?.severity === "error" ? diagnostic.address : []));
  const actionOf = (name) => events.find(({ change }) => change?.resource.resource_name === name)?.change.action;
  const ungatedDenied = ungated.filter(({ name }) => errors.includes(`fixture_thing.${name}`));
  expect(ungatedDenied).toEqual(ungated.filter(({ kind }) => kind === "deny"));

  module.write("spandrel.yaml", rulesFile("fixture_thing"));
  module.write("main.tf", configWith(PASSING));
  events.splice(0, events.length, ...eventsIn(ok(await module.exec(["plan", "-json"]))));
  expect(kindsOf(PASSING, ({ name }) => (actionOf(name) === "replace" ? "delete" : actionOf(name)))).toEqual(
    expected(PASSING),
  );

  // A plan made without rules has none of the replacements that they ask for.
  const asPlanned = CASES.filter(
    ({ rules, after }) => after.zone === "b" || !rules.some((rule) => rule.startsWith("replace")),
  );
  module.write("main.tf", configWith(asPlanned));
  ok(await module.plain(["plan", "-out=saved"]));
  module.write("plan.json", ok(await module.plain(["show", "-json", "saved"])).stdout);
  const { deletes, denials } = JSON.parse((await spandrel(module.dir, ["check", "plan.json", "--format=json"])).stdout);
  const lists = (entries, name) => entries.some(({ address }) => address === `fixture_thing.${name}`);
  const kindOf = ({ name }) => (lists(denials, name) ? "deny" : lists(deletes, name) ? "delete" : "update");
  expect(kindsOf(asPlanned, kindOf)).toEqual(expected(asPlanned));
});

test.each(Object.keys(HOSTS))("Pulumi's %s", async (host) => {
  const { open, type, declare } = HOSTS[host];
  const stack = await open();
  const programWith = (edited) => (sdks) => {
    for (const each of CASES) declare(sdks, each.name, edited.includes(each) ? each.after : each.before);
  };
  await stack.up(programWith([]));
  appendFileSync(
    join(stack.dir, "spandrel.yaml"),
    `
${rulesFile(type)}`,
  );

  const { actions } = await stack.preview(programWith(PASSING));
  expect(kindsOf(PASSING, ({ name }) => (actions[name] === "replace" ? "delete" : actions[name]))).toEqual(
    expected(PASSING),
  );
  // The engine stops at its first error.
  for (const each of DENIED) {
    const { ok, text } = await stack.preview(programWith([each]), FAILING);
    expect.soft([ok, text], each.title).toEqual([false, expect.stringMatching(/error:.*(by a rule|A rule cannot)/s)]);
  }
});
