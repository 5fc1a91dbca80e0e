import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadMapping, pluginOfProvider } from "../../src/pulumi/mapping/fetch.js";
import { SERVER } from "./depot.js";
import { projectWith, struct, urnOf } from "./engine.js";

test("an installed plugin is asked for its mapping once, and again for each package that it makes", async () => {
  const project = projectWith({ versions: ["1.0.0", "2.0.0"] });
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  const plain = pluginOfProvider("pulumi:providers:depot", { version: "1.0.0" });
  const __internal = { name: "depot", version: "2.0.0", parameterization: btoa("made-1") };
  const made = pluginOfProvider("pulumi:providers:made", { version: "7.0.0", __internal });
  for (const plugin of [plain, plain, made, made])
    expect((await loadMapping(project.dir, plugin)).resource(SERVER)?.type).toBe("depot_server");
  vi.unstubAllEnvs();

  const calls = project.calls().filter(({ method }) => method !== "start");
  expect(calls.map(({ method, version }) => `${method} ${version}`)).toEqual([
    "getMapping 1.0.0",
    "parameterize 2.0.0",
    "getMapping 2.0.0",
  ]);
  expect(calls[1].bytes).toContain("made-1");
});

test("protect-data.yaml guards a plugin whose mapping is as large as aws's", async () => {
  const project = projectWith({ files: { "spandrel.yaml": "include: spandrel/packs/protect-data.yaml\n" } });
  const text = { type: 4, optional: true };
  const fields = (count, schema) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`some_long_field_${index}`, schema]));
  const block = { type: 5, element: { resource: fields(20, text) } };
  const schemas = { aws_db_instance: { zone: text } };
  const resources = { aws_db_instance: { tok: SERVER } };
  for (let index = 0; index < 1700; index++) {
    schemas[`aws_thing_${index}`] = fields(25, block);
    resources[`aws_thing_${index}`] = { tok: `depot:index:Thing${index}` };
  }
  const json = JSON.stringify({ provider: { resources: schemas }, resources });
  expect(json.length).toBeGreaterThan(40e6);
  const DEPOT_MAPPING = join(project.dir, "mapping.json");
  writeFileSync(DEPOT_MAPPING, json);
  await project.spandrel("wrap depot");

  for (const _ of ["asked", "cached"]) {
    const plugin = await project.launch("depot", { DEPOT_MAPPING });
    await plugin.configure();
    const [old, news] = [struct({ zone: "a" }), struct({ zone: "b" })];
    await plugin.call("Check", { urn: urnOf("db"), olds: old, news });
    const diff = plugin.call("Diff", { urn: urnOf("db"), olds: old, oldInputs: old, news });
    await expect(diff).rejects.toThrow("A new database starts empty");
  }
  expect(project.calls().filter(({ method }) => method === "getMapping")).toHaveLength(1);
});

test("a guard in Terraform's names stops the run if the plugin gives no mapping", async () => {
  const files = {
    "spandrel.yaml": "include: shared.yaml\n",
    "shared.yaml": "rules: [{ resource: depot_server, then: deny }]",
  };
  const project = projectWith({ files, env: { DEPOT_MAPPING: "none" } });
  await project.spandrel("wrap depot");
  const plugin = await project.launch();
  await expect(plugin.call("Delete", { urn: urnOf("db"), id: "db-1" })).rejects.toThrow("gives no mapping");
  expect(project.calls().filter(({ method }) => method === "delete")).toEqual([]);
});
