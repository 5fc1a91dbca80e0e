import { MIRROR } from "../../scripts/tools/locations.mjs";
import { startMockAzure } from "../../test/cases/sql-server/mock-azure.mjs";
import { quote, runProgram, scratchFolder, spandrel, succeeded, tell } from "../stage.mjs";

export const title = "The same rules, with no change to .tf files (OpenTofu, azurerm 4.74.0)";

const MODULE = `
terraform {
  required_providers {
    azurerm = { source = "registry.terraform.io/hashicorp/azurerm", version = "4.74.0" }
  }
}
provider "azurerm" {
  features {}
}
variable "password" { default = null }

resource "azurerm_resource_group" "group" {
  name     = "shop"
  location = "eastus2"
}
resource "azurerm_mssql_server" "server" {
  name                         = "shop"
  location                     = "eastus2"
  resource_group_name          = azurerm_resource_group.group.name
  version                      = "12.0"
  administrator_login          = var.password == null ? null : "sadmin"
  administrator_login_password = var.password

  dynamic "azuread_administrator" {
    for_each = var.password == null ? ["app"] : []
    content {
      login_username              = azuread_administrator.value
      object_id                   = "00000000-0000-4000-8000-000000000004"
      azuread_authentication_only = true
    }
  }
}
`;

const RULES = `rules:
  - resource: azurerm_mssql_server
    change: administrator_login_password
    if: old.azuread_administrator.exists(a, a.azuread_authentication_only)
    then: replace
`;

const APPLY = ["apply", "-auto-approve", "-no-color"];
const SWITCH = [...APPLY, "-var=password=P@ssword!"];
const VERBS = { Creating: "create", Destroying: "delete", Modifying: "update" };

const stepsOf = ({ text }) =>
  [...text.matchAll(/(\w+): (Creating|Destroying|Modifying)\.\.\./g)]
    .map(([, name, verb]) => `${VERBS[verb]} ${name}`)
    .join(", ");

export async function play() {
  const azure = await startMockAzure();
  try {
    const dir = scratchFolder({ "main.tf": MODULE, "spandrel.yaml": RULES });
    const tofu = (args) => runProgram(dir, "tofu", args, azure.env);
    succeeded(await tofu(["init", `-plugin-dir=${MIRROR}`]));
    tell("Create a SQL server with Entra-only sign-in", stepsOf(succeeded(await tofu(APPLY))));

    const plain = await tofu([...SWITCH, "-replace=azurerm_mssql_server.server"]);
    tell("Switch it with tofu apply -replace", plain.ok ? stepsOf(plain) : "the plan fails");
    quote(plain.text, /`administrator_login_password`\s+cannot\s+be\s+changed/);

    const ruled = succeeded(await spandrel(dir, ["exec", "--", "tofu", ...SWITCH], azure.env));
    tell("With a rule: spandrel exec -- tofu apply", stepsOf(ruled));
    quote(ruled.text, /The rule at[^`]*`\w+`/);
  } finally {
    await azure.close();
  }
}
