import { expect, onTestFinished, test } from "vitest";
import { shippedPacks } from "../../src/distribution/packs.js";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { checkRules } from "../../src/rules/lint/check.js";
import { startMockAzure } from "../cases/sql-server/mock-azure.mjs";
import { rulesFrom } from "../support/rules.js";
import { stackWith } from "../support/stack.js";
import { APPLY, appliedModule, ok, requiring, said } from "../support/terraform.js";
import { fixtureBinary, providerBinary, TEST_ENV } from "../support/tools.js";

const AZAPI = "include: spandrel/packs/azapi-api-version.yaml";

/** Types of a newer version than is pinned, or of google-beta. */
const UNPINNED = [
  "azurerm_kubernetes_automatic_cluster",
  "google_compute_machine_image",
  "google_firebase_database_instance",
];

test("every rule of every pack has a reason, and fits the real schemas of the pinned providers", async () => {
  process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;
  const pinned = ["aws", "azurerm", "google", "postgresql"];
  const schemas = [await loadSchema(fixtureBinary("azapi"))];
  for (const [name, version] of [...pinned.map((name) => [name]), ["azurerm", "3.62.1"], ["aws", "5.100.0"]])
    schemas.push(await loadSchema(providerBinary(name, version)));
  const isPinned = ({ value }) => ["azapi", ...pinned].includes(value.split("_")[0]) && !UNPINNED.includes(value);

  const packs = shippedPacks().filter((name) => !name.includes("/"));
  expect(packs).toHaveLength(5);
  for (const name of packs) {
    const rules = await rulesFrom(`include: spandrel/packs/${name}`);
    expect(rules.filter(({ because }) => !because)).toEqual([]);
    // As a project's own rules, which are held to every type that they name.
    const own = rules
      .filter(({ file }) => !file.endsWith("protection.yaml"))
      .map((rule) => ({
        ...rule,
        resources: rule.resources.filter(isPinned),
        included: false,
        file: rule.file.slice(15),
      }))
      .filter(({ resources }) => resources.length > 0);
    expect(checkRules(own, [{ schemas }]).findings).toEqual([]);
  }
});

const sent = (calls) => calls.filter(({ operation }) => operation === "action").map((call) => call.resource_id);

test("under Pulumi, the azapi pack sends no DELETE for an unknown that comes out the same", async () => {
  const stack = await stackWith({ providers: ["spandrel/azapi", "spandrel/fixture"], yaml: AZAPI });
  const program =
    (name) =>
    ({ azapi, fixture }) => {
      const source = new fixture.Thing("source", { name });
      const later = (value) => source.id.apply(() => value);
      const action = (name, args) =>
        new azapi.ResourceAction(name, { type: "A/b@1", resourceId: name, when: "destroy", ...args });
      action("id", { resourceId: later("id") });
      action("action", { action: later("stop") });
      action("all", { type: later(`A/b@${name}`), resourceId: later("all"), action: later("stop") });
      action("moved", { resourceId: later(`moved-${name}`) });
    };
  await stack.up(program("a"));
  await stack.up(program("b"));
  expect(sent(stack.takeCalls())).toEqual(["moved-a"]);
});

test("under OpenTofu too", async () => {
  const main = (name) => `${requiring("azapi")}
    resource "terraform_data" "source" { input = { name = "${name}", id = "same", action = "stop" } }
    locals { later = terraform_data.source.output }
    resource "azapi_resource_action" "it" {
      for_each    = toset(["id", "action", "all"])
      type        = each.key == "all" ? "A/b@\${local.later.name}" : "A/b@1"
      resource_id = each.key == "action" ? "same" : local.later.id
      action      = each.key == "id" ? "stop" : local.later.action
      when        = "destroy"
    }`;
  const module = await appliedModule("tofu", { "main.tf": main("a"), "spandrel.yaml": AZAPI });
  module.write("main.tf", main("b"));
  expect(said(ok(await module.plain(["plan"])))).toContain("3 to destroy");

  ok(await module.exec(APPLY));
  expect(sent(module.takeLog())).toEqual([]);
  ok(await module.exec(["plan", "-detailed-exitcode"]));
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
