// The two reported cases, on the real providers.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startMockLambda } from "../cases/destroy-action/mock-lambda.mjs";
import { startMockAzure } from "../cases/sql-server/mock-azure.mjs";
import { APPLY, appliedModule, ENGINES, ok, refused, requiring, said } from "../support/terraform.js";
import { ROOT, TEST_ENV } from "../support/tools.js";

// The Azure stand-in looks for openssl there.
process.env.PATH = TEST_ENV.PATH;

/** Much of a large provider's start goes into collecting the garbage of its schema. */
const LESS_COLLECTING = { GOGC: "off", GOMEMLIMIT: "1GiB" };

const SQL_RULE = `rules:
  - resource: azurerm_mssql_server
    change: administrator_login_password
    if: old.azuread_administrator.exists(a, a.azuread_authentication_only)
    then: replace
    because: Azure cannot add a SQL login to such a server.
`;

const THENS = ["keep", "forget", "deny"];
const LAMBDA_RULES = `rules:\n${THENS.map(
  (then) =>
    `  - { resource: aws_lambda_invocation, change: qualifier, if: 'new.function_name.startsWith("${then}") && new.qualifier == "2"', then: ${then} }\n`,
).join("")}`;

const invocation = (name, qualifier, more = "") => `
resource "aws_lambda_invocation" "${name}" {
  for_each        = toset(["keep", "forget", "deny"])
  function_name   = format("%s-${name}", each.key)
  qualifier       = ${qualifier}
  input           = "{}"
  lifecycle_scope = "CRUD"
  ${more}
}`;
const HEAD = `${requiring("aws")}variable "q" { default = "1" }\n`;
// A denial at plan time would leave nothing to apply.
const KNOWN = 'each.key == "deny" ? "1" : var.q';
const LAMBDA_FILES = {
  "main.tf": `${HEAD}
    resource "terraform_data" "late" { input = var.q }
    module "inner" {
      source = "./inner"
      q      = var.q
    }
    ${invocation("first", KNOWN, "lifecycle { create_before_destroy = true }")}
    ${invocation("late", "terraform_data.late.output")}`,
  "inner/main.tf": HEAD + invocation("inner", KNOWN),
  "spandrel.yaml": LAMBDA_RULES,
};
const PLACES = ["first", "inner", "late"];

describe.each(ENGINES)("%s", (engine) => {
  test("a replace rule switches a SQL server to a SQL login", async () => {
    const azure = await startMockAzure();
    onTestFinished(azure.close);
    const files = { "main.tf": readFileSync(join(ROOT, "test/cases/sql-server/main.tf"), "utf8") };
    const module = await appliedModule(
      engine,
      { ...files, "spandrel.yaml": SQL_RULE },
      { ...azure.env, ...LESS_COLLECTING },
    );
    const toLogin = "-var=use_sql_login=true";

    azure.requests.length = 0;
    const plan = said(ok(await module.exec([...APPLY, toLogin])));
    expect(plan).toMatch(/azurerm_mssql_server.server must be replaced.*Replaced by a rule.*Because: Azure cannot/);
    expect(plan).not.toMatch(/P@ssword|hashicorp\/(random|azuread) in/);
    const sent = azure.requests.map((request) => `${request.method} ${request.path}`);
    expect(sent.flatMap((line) => /^(PUT|DELETE|PATCH)(?= .*\/servers\/[^/]+$)/.exec(line)?.[0] ?? [])).toEqual([
      "DELETE",
      "PUT",
    ]);
    expect(module.read("terraform.tfstate")).toMatch(/"administrator_login": ?"sadmin"/);
    if (engine === "tofu") ok(await module.plain(["plan", toLogin, "-detailed-exitcode"]));
  });
});

// Each start of aws is dear, so both engines begin from one state, and one apply holds every case.
test("under both engines a Lambda that is invoked on destroy gets exactly the calls that the rules allow", async () => {
  const lambda = await startMockLambda();
  onTestFinished(() => void lambda.close());
  const provider = JSON.stringify({ provider: { aws: lambda.providerConfig } });
  const module = await appliedModule("tofu", { ...LAMBDA_FILES, "provider.tf.json": provider }, LESS_COLLECTING);
  const before = module.read("terraform.tfstate");
  lambda.takeCalls();

  for (const engine of ENGINES) {
    module.write("terraform.tfstate", before);
    ok(await module.wrapped([engine, "plan", "-var=q=2", "-out=saved"]));
    refused(
      await module.wrapped([engine, "apply", "saved"]),
      /denied by a rule with aws_lambda_invocation.late\["deny"\]/,
    );
    expect(lambda.takeCalls().sort()).toEqual(PLACES.map((place) => `create forget-${place}@2`));

    const stored = JSON.parse(module.read("terraform.tfstate"))
      .resources.flatMap(({ instances }) => instances)
      .filter(({ attributes }) => attributes.qualifier === "2")
      .map(({ attributes }) => attributes.function_name);
    expect(stored.sort()).toEqual(["forget", "keep"].flatMap((then) => PLACES.map((place) => `${then}-${place}`)));
  }
}, 1_200_000);
