import { startMockAzure } from "../../test/cases/sql-server/mock-azure.mjs";
import { pulumiStack, quote, succeeded, tell } from "../stage.mjs";

export const title = "Replace what the provider refuses to update (Pulumi, azurerm 4.74.0)";

const ENTRA_ONLY = {
  azureadAdministrator: {
    loginUsername: "app",
    objectId: "00000000-0000-4000-8000-000000000004",
    azureadAuthenticationOnly: true,
  },
};
const SQL_LOGIN = { administratorLogin: "sadmin", administratorLoginPassword: "P@ssword!" };
const REPLACE = { deleteBeforeReplace: true, replaceOnChanges: ["administratorLoginPassword", "azureadAdministrator"] };

const program =
  (signIn, options) =>
  ({ azurerm }) => {
    const place = { name: "shop", location: "eastus2" };
    const group = new azurerm.ResourceGroup("group", place);
    const args = { ...place, resourceGroupName: group.name, version: "12.0", ...signIn };
    new azurerm.MssqlServer("server", args, options);
  };

export async function play() {
  const azure = await startMockAzure();
  try {
    const stack = await pulumiStack(["hashicorp/azurerm 4.74.0"], azure.env);
    succeeded(await stack.pulumi(["config", "set", "azurerm:features", "[{}]"]));
    tell("Create a SQL server with Entra-only sign-in", succeeded(await stack.up(program(ENTRA_ONLY))).steps);

    const refused = await stack.preview(program(SQL_LOGIN));
    tell("Switch it to a SQL login", refused.ok ? refused.steps : "the preview fails, and nothing is sent");
    quote(refused.text, /`administrator_login_password` cannot be changed.*?(?= \(In this|$)/m);

    tell("The same, with replaceOnChanges", succeeded(await stack.up(program(SQL_LOGIN, REPLACE))).steps);
    tell("Destroy", succeeded(await stack.destroy()).steps);
  } finally {
    await azure.close();
  }
}
