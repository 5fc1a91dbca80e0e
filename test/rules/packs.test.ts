import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { checkRules } from "../../src/rules/lint/check.js";
import { startMockAzure } from "../cases/sql-server/mock-azure.mjs";
import { rulesFrom } from "../support/rules.js";
import { stackWith } from "../support/stack.js";
import { fixtureBinary, providerBinary, ROOT, TEST_ENV } from "../support/tools.js";

test("every rule of every pack has a reason, and fits the real schemas", async () => {
  process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;
  const packs = readdirSync(join(ROOT, "packs")).map((name) => `spandrel/packs/${name}`);
  const rules = await rulesFrom(`include: ${JSON.stringify(packs)}`);
  const schemas = [await loadSchema(fixtureBinary("azapi"))];
  for (const name of ["aws", "azurerm", "google"]) schemas.push(await loadSchema(providerBinary(name)));

  expect([new Set(rules.map(({ file }) => file)).size, rules.filter(({ because }) => !because)]).toEqual([3, []]);
  // As a project's own rules, which are held to every type that they name.
  const own = rules.map((rule) => ({ ...rule, included: false, file: "pack" }));
  expect(checkRules(own, [{ schemas }]).findings).toEqual([]);
});

test("the SQL pack replaces a server in one direction only, and the guard denies any other replacement", async () => {
  const azure = await startMockAzure();
  onTestFinished(azure.close);
  const stack = await stackWith({
    providers: ["hashicorp/azurerm 4.74.0 --only azurerm_mssql_server --only azurerm_resource_group"],
    yaml: "include: [spandrel/packs/azurerm-sql-entra-only.yaml, spandrel/packs/protect-data.yaml]",
    files: { "Pulumi.test.yaml": 'config:\n  azurerm:features: "[{}]"\n' },
    env: azure.env,
  });
  const objectId = "00000000-0000-4000-8000-000000000004";
  const entra = { azureadAdministrator: { loginUsername: "app", objectId, azureadAuthenticationOnly: true } };
  const login = { administratorLogin: "sadmin", administratorLoginPassword: "P@ssword!" };
  const program =
    (servers) =>
    ({ azurerm }) => {
      const group = new azurerm.ResourceGroup("group", { name: "shop", location: "eastus2" });
      const common = { resourceGroupName: group.name, location: "eastus2", version: "12.0" };
      for (const [name, args] of Object.entries(servers)) new azurerm.MssqlServer(name, { name, ...common, ...args });
    };
  await stack.up(program({ first: entra, second: login }));

  const switched = await stack.preview(program({ first: login, second: entra }));
  expect(switched.actions).toEqual({ group: "same", first: "replace", second: "update" });
  expect(switched.text).toContain("Because: The provider cannot move an Entra-only server");
  expect(switched.text).not.toContain("P@ssword!");

  const moved = await stack.preview(program({ first: entra, second: { ...login, location: "westus" } }), {
    mayFail: true,
  });
  expect([moved.ok, moved.text]).toEqual([false, expect.stringMatching(/`location` would replace.*starts empty/)]);
});
