import { expect, onTestFinished, test } from "vitest";
import { startMockAzure } from "../cases/sql-server/mock-azure.mjs";
import { FAILING, stackWith } from "../support/stack.js";

const REPLACE = {
  deleteBeforeReplace: true,
  replaceOnChanges: ["administratorLoginPassword", "azureadAdministrator", "azureadAdministrator.*"],
};

const program =
  (login, options = {}) =>
  async ({ azurerm, azuread, random, pulumi }) => {
    const client = await azurerm.getClientConfig();
    const admins = await azuread.getGroup({ displayName: "Database Administrators", securityEnabled: true });
    const suffix = new random.Id("suffix", { keepers: { keep: "eastus2" }, byteLength: 8 });
    const name = pulumi.interpolate`pulumi-mssql-test-${suffix.hex}`;
    const group = new azurerm.ResourceGroup("group", { name, location: "eastus2" });
    const entra = {
      loginUsername: "pulumi-app",
      objectId: client.objectId,
      tenantId: client.tenantId,
      azureadAuthenticationOnly: true,
    };
    const signIn = login
      ? { administratorLogin: "sadmin", administratorLoginPassword: "P@ssword!" }
      : { azureadAdministrator: entra };
    const common = {
      name,
      resourceGroupName: group.name,
      location: group.location,
      version: "12.0",
      minimumTlsVersion: "1.2",
    };
    const server = new azurerm.MssqlServer("server", { ...common, ...signIn }, options);
    const addresses = { startIpAddress: "0.0.0.0", endIpAddress: "0.0.0.0" };
    new azurerm.MssqlFirewallRule("rule", { name: "database-firewall-rule", serverId: server.id, ...addresses });
    return { login: server.administratorLogin, admins: admins.displayName };
  };

test("an Entra-only SQL server switches to a SQL login only when its owner asks for a replacement", async () => {
  const azure = await startMockAzure();
  onTestFinished(azure.close);
  const writes = () =>
    azure.requests.splice(0).filter(({ method, path }) => method !== "GET" && !path.endsWith("/token"));
  const stack = await stackWith({
    providers: ["hashicorp/azurerm 4.74.0", "hashicorp/azuread 3.8.0", "hashicorp/random 3.9.0"],
    env: azure.env,
  });
  await stack.pulumi(["config", "set", "azurerm:features", "[{}]"]);
  await stack.up(program(false));
  const created = stack.resources();
  writes();

  for (const refused of [await stack.preview(program(true), FAILING), await stack.up(program(true), FAILING)]) {
    expect(refused.ok).toBe(false);
    expect(refused.text).toContain("`administrator_login_password` cannot be changed once");
    expect(refused.text).toContain("administrator_login_password is `administratorLoginPassword`");
  }
  expect(writes()).toEqual([]);
  expect(stack.resources().server.inputs).toEqual(created.server.inputs);

  const preview = await stack.preview(program(true, REPLACE));
  expect(preview.actions).toEqual({ suffix: "same", group: "same", server: "replace", rule: "replace" });
  expect(preview.text).not.toContain("P@ssword!");
  expect(writes()).toEqual([]);

  const replaced = await stack.up(program(true, REPLACE));
  expect(replaced.outputs).toEqual({ login: "sadmin", admins: "Database Administrators" });
  expect(replaced.steps.filter((step) => !step.startsWith("replace"))).toEqual([
    "delete-replaced rule",
    "delete-replaced server",
    "create-replacement server",
    "create-replacement rule",
  ]);
  expect([...azure.store.keys()].filter((id) => id.endsWith("/firewallrules/database-firewall-rule"))).toHaveLength(1);
  expect(stack.stateText()).not.toContain("P@ssword!");

  await stack.refresh();
  expect((await stack.preview(program(true, REPLACE))).steps).toEqual([]);
  await stack.destroy();
  expect(azure.store.size).toBe(0);
});
