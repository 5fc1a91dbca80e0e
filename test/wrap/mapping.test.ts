import { expect, test, vi } from "vitest";
import { loadMapping, pluginOfProvider } from "../../src/pulumi/mapping/fetch.js";
import { SERVER } from "./depot.js";
import { projectWith } from "./engine.js";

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
