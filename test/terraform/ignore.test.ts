// `then: ignore` on the real engines. test/fidelity/ignore-rules.test.ts holds it against `ignore_changes` in breadth.
import { expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { APPLY, appliedModule, ok, refused, requiring, said } from "../support/terraform.js";

async function moduleOf(engine, resources, rules) {
  const module = await appliedModule(
    engine,
    { "main.tf": requiring("fixture", "legacy") + resources, "objects/.keep": "", "spandrel.yaml": `rules:\n${rules}` },
    { FIXTURE_DIR: "objects" },
  );
  const objectOf = (id) => JSON.parse(module.read(`objects/${id}.json`));
  return {
    ...module,
    objectOf,
    drift: (id, values) => module.write(`objects/${id}.json`, JSON.stringify({ ...objectOf(id), ...values })),
    writes: () =>
      module
        .takeLog()
        .map(({ operation, values }) => `${operation} ${values.name}`)
        .sort(),
  };
}

const THINGS = `
variable "note" { default = "first" }
variable "zone" { default = "a" }
resource "fixture_thing" "it" {
  name     = "new"
  value    = "configured"
  zone     = var.zone
  password = var.note
  tags     = { note = var.note }
}
resource "legacy_thing" "it" {
  name  = "old"
  value = var.note
  settings { note = var.note }
}`;

const RULES = `
  - { resource: fixture_thing, change: [value, tags.scanner], then: ignore }
  - { resource: legacy_thing, change: size, if: old.size > new.size, then: ignore }
  - { resource: legacy_thing, change: settings.note, then: ignore }
`;

test("under Terraform, drift leaves the plan clean and outlasts another edit, and a replacement takes the configuration", async () => {
  const module = await moduleOf("terraform", THINGS, RULES);
  const tags = { note: "first", scanner: "seen" };
  module.drift("new", { value: "outside", tags, tags_all: tags });
  module.drift("old", { size: 7 });

  const clean = ok(await module.exec(["plan", "-detailed-exitcode"]));
  expect(clean.stderr.split("\n").filter((line) => /ignored/i.test(line))).toEqual([
    "  Ignored (spandrel.yaml:3, spandrel.yaml:4): `tags` and `value` of fixture_thing.it; `size` of legacy_thing.it.",
  ]);
  expect(clean.stdout).not.toContain("by a rule");

  ok(await module.plain(["plan", "-out=without"]));
  const denied = await module.exec(["apply", "without"]);
  refused(denied, "the rule at spandrel.yaml:4 ignores the change to `size`, and this plan would make it.");
  expect(denied.status).toBe(1);
  expect(module.writes()).toEqual([]);

  ok(await module.exec(["plan", "-var=note=second", "-out=saved"]));
  const checked = JSON.parse(ok(await spandrel(module.dir, ["check", "saved", "--format=json"], module.env)).stdout);
  expect(checked.changes.map(({ outcome }) => outcome)).toEqual(["ignored", "ignored"]);
  refused(await module.plain(["apply", "saved"]), "Inconsistent dependency lock file");
  ok(await module.exec(["apply", "saved"]));
  expect(module.objectOf("new")).toMatchObject({ value: "outside", tags: { note: "second", scanner: "seen" } });
  expect(module.objectOf("old")).toMatchObject({ size: 7, value: "second", settings: [{ note: "first" }] });
  expect(module.writes()).toEqual(["update new", "update old"]);

  // The condition no longer holds for the one, and the other is made anew.
  module.drift("old", { size: 0 });
  ok(await module.exec([...APPLY, "-var=note=second", "-var=zone=b"]));
  expect(module.objectOf("new")).toMatchObject({ value: "configured", zone: "b" });
  expect(module.objectOf("old").size).toBe(1);
});

test("a condition that waits for a value replaces nothing, and the apply goes either way", async () => {
  const things = ["ignored", "changed", "spared"].map(
    (name) => `resource "fixture_thing" "${name}" {
      name = "${name}"
      ${name === "spared" ? "zone" : "value"} = "\${terraform_data.late.output}-${name}"
    }`,
  );
  const module = await moduleOf(
    "tofu",
    `variable "v" { default = "1" }\nresource "terraform_data" "late" { input = var.v }\n${things.join("\n")}`,
    `  - { resource: fixture_thing, change: value, if: 'new.value.endsWith("ignored")', then: ignore }
  - { resource: fixture_thing, change: zone, if: 'new.zone.endsWith("spared")', then: ignore }`,
  );
  expect(said(ok(await module.exec([...APPLY, "-var=v=2"])))).toContain("Undecided");
  expect(module.writes()).toEqual(["update changed"]);
  expect(module.objectOf("ignored").value).toBe("1-ignored");
});

test("what `-replace` overwrites is not said to be ignored, with the gate or without", async () => {
  const module = await moduleOf("tofu", THINGS, "  - { resource: fixture_thing, change: value, then: ignore }");
  for (const env of [{}, { SPANDREL_SKIP_DENIED: "1" }]) {
    module.drift("new", { value: "outside" });
    expect(said(ok(await module.exec([...APPLY, "-replace=fixture_thing.it"], env)))).not.toContain("Ignored");
    expect(module.objectOf("new").value).toBe("configured");
  }
});

test("a keep beside another edit says that the update carries the kept value", async () => {
  const module = await moduleOf("tofu", THINGS, "  - { resource: fixture_thing, change: value, then: keep }");
  module.drift("new", { value: "outside" });
  expect(said(ok(await module.exec(APPLY)))).toContain("nothing is sent for it");
  expect(module.objectOf("new").value).toBe("outside");

  const text = said(ok(await module.exec([...APPLY, "-var=note=second"])));
  expect(module.objectOf("new").value).toBe("configured");
  expect(text).toContain("the provider may overwrite what the object has there");
  expect(text).not.toContain("nothing is sent for it");
});
