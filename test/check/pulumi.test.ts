import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { stackWith } from "../support/stack.js";
import { ok } from "../support/terraform.js";
import { rules } from "./plans.js";

const program =
  (name, options?) =>
  ({ fixture }) => {
    new fixture.Thing(name, { name: "orders", password: "hush" }, options);
  };

test("a preview's rename is denied, and both ways out that the denial prints work", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  const write = (name, text) => writeFileSync(join(stack.dir, name), text);
  const check = (...args) =>
    spandrel(stack.dir, ["check", "preview.json", "--rules", "policy.yaml", ...args], stack.env);
  async function preview(source) {
    const args = ["--json", "--show-replacement-steps", "--show-sames"];
    const sdks = { fixture: createRequire(join(stack.dir, "index.js"))("./sdks/fixture") };
    write("preview.json", (await stack.pulumi(["preview", ...args], { program: async () => source(sdks) })).stdout);
    return check();
  }
  await stack.up(program("db"));
  write("policy.yaml", rules('resource: fixture_thing, if: workspace == "test" && old.name == "orders", then: deny'));

  const { status, stdout } = await preview(program("orders"));
  expect(status, stdout).toBe(1);
  expect(stdout).not.toContain("hush");
  const [, urn] = /--allow (urn:\S+::db)\n/.exec(stdout);
  expect(JSON.parse(ok(await check("--allow", urn, "--format=json")).stdout).deletes).toMatchObject([
    { address: urn, cause: "removed", outcome: "allowed", renamedTo: urn.replace(/db$/, "orders") },
  ]);

  expect(stdout).toContain('aliases: [{ name: "db" }]');
  expect(ok(await preview(program("orders", { aliases: [{ name: "db" }] }))).stdout).toBe("No deletes.\n");
  expect(
    await preview(({ fixture }) => void new fixture.Thing("other", { name: "other", uncreatable: true })),
  ).toMatchObject({ status: 2, stdout: "" });
});
