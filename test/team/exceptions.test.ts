// Narrow exceptions on the real engines: each refusal is followed to a run that succeeds.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/cli.js";
import { gated } from "../support/gate.js";
import { FAILING } from "../support/stack.js";
import { APPLY, appliedModule, ok, refused, requiring, said } from "../support/terraform.js";
import { CLI, currentPulumi } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";

/** The rules that a refusal under a final file prints. */
const exceptionIn = (text) => /`rules`:\n((?:\s+[- ] \w+: .*\n?)+)/.exec(text)[1].trimEnd();
const FORBID = "  - { resource: fixture_thing, change: [value, zone], then: forbid }";

test("under OpenTofu a forbidden change needs `--allow-change`, and under a final file an exception", async () => {
  const module = await appliedModule("tofu", {
    "main.tf": `${requiring("fixture")}
      variable "v" { default = "1" }
      variable "zone" { default = "a" }
      variable "extra" { default = 0 }
      resource "fixture_thing" "db" {
        name  = "db"
        value = var.v
        zone  = var.zone
      }
      resource "fixture_thing" "extra" {
        count = var.extra
        name  = "extra"
      }`,
    "spandrel.yaml": `rules:\n${FORBID}`,
  });
  const write = (yaml) => writeFileSync(join(module.dir, "spandrel.yaml"), yaml);
  const sent = () => module.takeLog().map(({ operation, values }) => `${operation} ${values.name}`);

  const [, printed] = /spandrel (exec --allow-change .*)/.exec((await module.exec([...APPLY, "-var=v=2"])).stderr);
  ok(await run(module.dir, "sh", ["-c", `"${process.execPath}" "${CLI}" ${printed}`], module.env));
  const flags = { SPANDREL_ALLOW_CHANGE: "*" };
  refused(await module.exec([...APPLY, "-var=v=2", "-var=zone=b"], flags), "--allow fixture_thing.db");
  expect(sent()).toEqual(["update db"]);

  write(`rules:\n${FORBID.replace("forbid", "forbid, only-warn: true")}`);
  expect(said(ok(await module.exec([...APPLY, "-var=v=3"])))).toContain("Without `only-warn`");
  expect(sent()).toEqual(["update db"]);

  ok(await module.exec(["plan", "-out=saved", "-var=v=9"]));
  write(`final: true\nrules:\n${FORBID}`);
  refused(await module.exec(["apply", "saved"], flags), "is final");

  const policy = `${FORBID}\n  - { resource: fixture_thing, create: true, then: forbid }`;
  const edit = [...APPLY, "-var=v=4", "-var=extra=1"];
  write(`final: true\nrules:\n${policy}`);
  const denied = await module.exec(edit, { ...flags, SPANDREL_ALLOW: "*" });
  refused(denied, "Denied: 1 change and 1 create.");
  expect(sent()).toEqual([]);
  write(`final: true\nrules:\n${exceptionIn(denied.stderr)}\n${policy}`);
  ok(await module.exec(edit));
  expect(sent().sort()).toEqual(["create extra", "update db"]);
});

test("under Pulumi the same holds for a bridged provider and a published plugin", async () => {
  const binary = currentPulumi();
  const stack = await depotStack({ providers: ["spandrel/fixture"], yaml: `rules:\n${FORBID}`, binary });
  const program =
    (value, more = []) =>
    ({ fixture }) => {
      new fixture.Thing("db", { name: "db", value });
      for (const name of more) server(name, { diskSize: name.length });
    };
  const up = (edited, options = {}) => gated(stack, ["up", "--yes"], edited, { binary, ...options });
  await stack.up(program("1", ["old"]));

  const plain = await stack.up(program("2", ["old"]), FAILING);
  const [, urn] = /SPANDREL_ALLOW_CHANGE='(.*)' pulumi up/.exec(plain.text);
  const changed = await up(program("2", ["old"]), { env: { SPANDREL_ALLOW_CHANGE: urn } });
  expect(changed.status, changed.text).toBe(0);

  const policy = `${FORBID}
  - { resource: depot_server, create: true, if: new.disk_size > 3, then: forbid }
  - { resource: depot_server, then: deny }`;
  const file = join(stack.dir, "spandrel.yaml");
  const [providers] = readFileSync(file, "utf8").split("rules:");
  const write = (first) => writeFileSync(file, `${providers}final: true\nrules:\n${first}\n${policy}`);
  write("");
  stack.takeCalls();
  const env = { SPANDREL_ALLOW: "*", SPANDREL_PULUMI_LISTING: "1" };
  const refusal = await stack.up(program("3", ["old"]), { ...FAILING, env });
  expect(refusal.text).toMatch(/is final.*\s+- resource: fixture_thing.*if: old.id == /s);
  const denied = await up(program("3", ["larger", "s"]), { env });
  expect([denied.status, denied.stderr]).toEqual([
    1,
    expect.stringContaining("Denied: 1 delete, 1 change and 1 create."),
  ]);
  expect(exceptionIn(denied.stderr).match(/if: old.id == /g)).toHaveLength(2);
  write(exceptionIn(denied.stderr));
  expect(
    stack
      .takeCalls()
      .filter(({ method, operation, preview }) => /create|update|delete/.test(method ?? operation) && !preview),
  ).toEqual([]);
  const allowed = await up(program("3", ["larger", "s"]));
  expect(allowed.status, allowed.text).toBe(0);
});
