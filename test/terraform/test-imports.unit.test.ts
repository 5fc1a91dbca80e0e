import { expect, test } from "vitest";
import { findRuleSet } from "../../src/rules/find.js";
import { parseCommandLine } from "../../src/terraform/exec/command-line.js";
import { refuseGuardedImports } from "../../src/terraform/exec/test-imports.js";
import { rules } from "../check/plans.js";
import { folderWith } from "../support/cli.js";

const importing = (to) => ({ "main.tf": `import {\n to = ${to}\n id = "a"\n}` });
const guarded = (...lines) => ({ "spandrel.yaml": rules(...lines) });
const testing = (text) => ({ "tests/main.tftest.hcl": text });
const SETUP = {
  ".terraform/modules/modules.json": JSON.stringify({ Modules: [{ Key: "test.tests.main.it", Dir: "setup" }] }),
  ...testing('run "it" {\n module { source = "./setup" }\n}'),
};
const MOCK = testing('mock_provider "x" {}\nrun "it" {}');
const WEST_MOCK = testing('mock_provider "x" { alias = "west" }\nrun "it" {}');
const through = (provider) => ({ "db.tf": `resource "x_db" "a" { provider = ${provider} }` });
const inChild = (call, child = "") => ({
  ...importing("module.m.x_db.a"),
  ".terraform/modules/modules.json": JSON.stringify({ Modules: [{ Key: "m", Dir: "m" }] }),
  "call.tf": `module "m" {\n ${call}\n}`,
  "m/main.tf": `${child}\nresource "x_db" "a" {}`,
});
const giving = (provider) =>
  testing(`mock_provider "x" {}\nprovider "x" { alias = "real" }\nrun "it" {\n providers = { x = ${provider} }\n}`);

test.each([
  ["a guarded type", {}, [], true],
  [
    "one instance of a block",
    {
      ...importing("module.a[each.key].x_db.b[local.k[0]]"),
      ...guarded(`address: 'module.a["x"].x_db.b[0]', then: deny`),
    },
    [],
    true,
  ],
  ["JSON", { "main.tf": "", "main.tf.json": '{ "import": [{ "to": "x_db.a[0]", "id": "a" }] }' }, [], true],
  ["a condition", guarded('resource: x_db, if: old.env == "prod", then: deny'), [], true],
  ["a condition on the workspace", guarded('resource: x_db, if: workspace == "prod", then: forget'), [], true],
  [
    "another test folder",
    { ...testing(""), "other/a.tofutest.hcl": 'run "it" {}' },
    ["-test-directory", "other"],
    true,
  ],
  ["a run's own module", { ...SETUP, "main.tf": "", "setup/main.tf": importing("x_db.a")["main.tf"] }, [], true],
  ["a mock beside the real provider", testing('mock_provider "x" { alias = "fake" }\nrun "it" {}'), [], true],
  ["a mock of another alias", { ...MOCK, ...through("x.west") }, [], true],
  ["a mock of another provider", { ...MOCK, ...through("x-beta") }, [], true],
  ["a mock, and a module that is given an alias", { ...MOCK, ...inChild("providers = { x = x.west }") }, [], true],
  ["a mock, and a module with its own provider", { ...MOCK, ...inChild("", 'provider "x" {}') }, [], true],
  ["a run that is given the real provider", giving("x.real"), [], true],
  ["two runs of one name", testing('run "it" { command = plan }\nrun "it" {}'), [], true],
  ["a run that is given the mock", giving("x"), [], false],
  ["a mock of its alias", { ...WEST_MOCK, ...through("x.west") }, [], false],
  ["a mock that its module inherits", { ...MOCK, ...inChild("") }, [], false],
  ["a mock that its module is given", { ...WEST_MOCK, ...inChild("providers = { x = x.west }") }, [], false],
  ["a run of another module", SETUP, [], false],
  ["another address", guarded("address: x_db.other, then: deny"), [], false],
  ["an exemption", guarded("address: x_db.a, then: allow", "resource: x_db, then: deny"), [], false],
  ["a warning", guarded("resource: x_db, then: warn"), [], false],
  ["a mock", testing('mock_provider "x" {}\nrun "it" {}'), [], false],
  ["a filter", { "a.tftest.hcl": 'run "it" { command = plan }' }, ["-filter=a.tftest.hcl"], false],
  ["help", {}, ["-help"], false],
])("an import in a test, with %s", async (_, files, args, isRefused) => {
  const dir = folderWith({
    ...importing("x_db.a"),
    ...guarded("resource: x_db, then: deny"),
    ...testing('run "it" {}'),
    ...files,
  });
  const run = {
    dir,
    engine: "tofu",
    env: {},
    stage: { options: {} },
    ruleSet: await findRuleSet(dir, { engine: "terraform" }),
  };
  const refusing = expect(() => refuseGuardedImports(run, parseCommandLine(["test", ...args], {})));
  if (isRefused) refusing.toThrow("would take the real object");
  else refusing.not.toThrow();
});
