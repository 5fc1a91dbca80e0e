// Other tests trust the fixture providers, so OpenTofu confirms that they do what their README says.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MIRROR, scratchDir, TEST_ENV, toolPath } from "../support/tools.js";

function folderFor(provider) {
  const cwd = scratchDir();
  const env = { ...TEST_ENV, FIXTURE_DIR: cwd, FIXTURE_LOG: join(cwd, "log"), FIXTURE_IDS: "name" };
  const write = (file, content) => writeFileSync(join(cwd, file), JSON.stringify(content));
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  const tofu = (...args) => {
    const { stdout, stderr } = spawnSync(toolPath("tofu"), [...args, "-no-color"], { cwd, env, encoding: "utf8" });
    return stdout + stderr;
  };
  const source = `registry.terraform.io/spandrel/${provider}`;
  write("versions.tf.json", { terraform: { required_providers: { [provider]: { source } } } });
  tofu("init", `-plugin-dir=${MIRROR}`);
  return {
    write,
    remove: (file) => rmSync(join(cwd, file)),
    apply(resource, rest = {}) {
      write("main.tf.json", { resource, ...rest });
      return tofu("apply", "-auto-approve");
    },
    instances: () => JSON.parse(read("terraform.tfstate")).resources.flatMap(({ instances }) => instances),
    logged: (operation) =>
      read("log")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .filter((line) => line.operation === operation),
  };
}

test.each(["fixture", "legacy"])("%s_thing imports, drifts, refuses and fails halfway", (provider) => {
  const folder = folderFor(provider);
  const type = `${provider}_thing`;
  const thing = (more = {}) => ({ [type]: { it: { name: "a", value: "1", ...more } } });

  folder.write("a.json", { name: "a", value: "drifted", tags: { k: "v" } });
  const imported = folder.apply(thing({ timeouts: { update: "5m" } }), { import: { to: `${type}.it`, id: "a" } });
  expect(imported).toContain("1 imported, 0 added, 1 changed");
  expect(folder.logged("update")).toMatchObject([
    { prior: { value: "drifted", tags: { k: "v" } }, values: { value: "1" }, timeout: "5m0s" },
  ]);

  expect(folder.apply(thing({ locked: "x" }))).toContain("`locked` cannot be changed");

  folder.remove("a.json");
  expect(folder.apply(thing({ locked: "x", fault: "create-halfway" }))).toContain("failed halfway");
  expect(folder.instances()).toMatchObject([{ status: "tainted", attributes: { id: "a", locked: "x" } }]);
});

test("fixture_thing shows its other faults", () => {
  const folder = folderFor("fixture");
  const apply = (more) => folder.apply({ fixture_thing: { it: { name: "a", ...more } } });

  expect(apply({ uncreatable: true })).toContain("Cannot create");
  expect(apply({ fault: "crash" })).toContain("Plugin did not respond");
  expect(apply({ secret_wo: "hidden" })).toContain("1 added");
  expect(folder.logged("create").at(-1).values.secret_wo).toBe("hidden");

  expect(apply({ fault: "update-halfway", uncreatable: true, value: "2" })).toContain("Update failed halfway");
  expect(folder.instances()).toMatchObject([{ attributes: { value: "2", uncreatable: null, secret_wo: null } }]);
  expect(apply({ fault: "slow", timeouts: { update: "1ms" } })).toContain("deadline exceeded");
  expect(apply({ fault: "inconsistent" })).toContain("inconsistent result");
  expect(folder.logged("update").map((line) => line.private.writes)).toEqual([1, 2, 3]);
});

test("fixture_nested completes its members and then has no diff", () => {
  const folder = folderFor("fixture");
  const [a, b] = [{ key: "a" }, { key: "b", mode: "manual" }];
  const nested = { fixture_nested: { it: { single: a, set: [a, b], map: { b }, set_block: [a, b] } } };

  folder.apply(nested);
  expect(folder.instances()[0].attributes).toMatchObject({
    single: { mode: "auto", serial: "serial-a" },
    map: { b: { mode: "manual", serial: "serial-b" } },
  });
  expect(folder.apply(nested)).toContain("No changes");
});

test("a new API version fires azapi_resource_action's DELETE", () => {
  const folder = folderFor("azapi");
  const action = (type) => ({
    azapi_resource_action: { it: { type, resource_id: "/s", method: "DELETE", when: "destroy" } },
  });

  folder.apply(action("Microsoft.Sql/servers@2022"));
  folder.apply(action("Microsoft.Sql/servers@2023"));

  expect(folder.logged("action")).toMatchObject([{ method: "DELETE", resource_id: "/s", api_version: "2022" }]);
});
