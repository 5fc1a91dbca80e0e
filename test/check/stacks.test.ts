// `spandrel check` of several plans.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, spandrel } from "../support/cli.js";
import { APPLY, INIT, ok } from "../support/terraform.js";
import { planOf, removed, rules } from "./plans.js";

const DENY = rules("resource: x_db, then: deny, because: It holds the orders.");
const json = (...entries) => JSON.stringify(planOf(...entries));
const DROPS = json(removed("x_db.main", { id: "db-1" }));

const REPOSITORY = {
  "app/main.tf": "",
  "db/main.tf": "",
  "db/spandrel.yaml": DENY,
  "net/main.tf": "",
  "scratch/main.tf": "",
  "spandrel.yaml": "inherited: true\nrules: []\n",
};
const PLANS = { app: json(), db: DROPS, net: json(), scratch: DROPS };
const plansBelow = (top) =>
  Object.fromEntries(Object.entries(PLANS).map(([stack, plan]) => [join(top, stack, "tfplan.json"), plan]));

async function outcomes(dir, ...args) {
  const { status, stdout } = await spandrel(dir, ["check", ...args, "--format", "json"]);
  const said = ({ stack, error, deletes }) => `${stack} ${error ? "unread" : deletes.map(({ outcome }) => outcome)}`;
  return [status, ...JSON.parse(stdout).stacks.map((each) => said(each).trim())];
}

test("each plan is held against its own stack's rules, whether it lies there or in a folder that mirrors it", async () => {
  const [inside, beside, outside] = [plansBelow("."), plansBelow("out"), folderWith(plansBelow("."))];
  const dir = folderWith({ ...REPOSITORY, ...inside, "db/package.json": "{}" });
  const mirrored = folderWith({ ...REPOSITORY, ...beside });
  const expected = [1, "db denied", "scratch unguarded", "app", "net"];
  expect(await outcomes(dir, ...Object.keys(inside))).toEqual(expected);
  expect(await outcomes(dir, ".")).toEqual(expected);
  expect(await outcomes(mirrored, "out")).toEqual(expected);
  expect(await outcomes(mirrored, ...Object.keys(beside))).toEqual(expected);
  expect(await outcomes(mirrored, outside)).toEqual(expected);

  const alone = await spandrel(mirrored, ["check", "out/db/tfplan.json"]);
  expect([alone.status, alone.stderr]).toEqual([0, expect.stringContaining("looks like the plan of db")]);
  const elsewhere = await outcomes(folderWith({}), outside);
  expect(elsewhere).toEqual([2, "app unread", "db unread", "net unread", "scratch unread"]);
});

test("a plan that is only named after its stack is not taken for that stack's, and the check says so", async () => {
  const dir = folderWith({ ...REPOSITORY, "plans/db.json": DROPS, "plans/app.json": DROPS });
  const { stderr } = await spandrel(dir, ["check", "plans"]);
  expect(stderr.match(/\S+ was not held against the rules in \w+/g)).toEqual([
    "plans/db.json was not held against the rules in db",
  ]);
});

test("the text has the worst stack first, the quiet ones on one line, and one command that works", async () => {
  const dir = folderWith({ ...REPOSITORY, ...plansBelow("out") });
  const { stdout } = await spandrel(dir, ["check", "out"]);
  expect(stdout.match(/^(\d+ plans.*?\.|==.*|Nothing.*| {2}spandrel.*)/gm)).toEqual([
    "4 plans: 1 denied.",
    "== db",
    "== scratch",
    "Nothing to report: app, net",
    "  spandrel check out --allow x_db.main",
  ]);
  expect((await spandrel(dir, ["check", "out", "--allow", "x_db.main"])).status).toBe(0);
});

test("one plan or rule file that cannot be read makes the status 2, and the others are still reported", async () => {
  const broken = { "out/app/tfplan.json": "", "net/spandrel.yaml": "rules: 3" };
  const dir = folderWith({ ...REPOSITORY, ...plansBelow("out"), ...broken });
  expect(await outcomes(dir, "out")).toEqual([2, "db denied", "app unread", "net unread", "scratch unguarded"]);
  const empty = await spandrel(folderWith({ "out/notes.txt": "" }), ["check", "out"]);
  expect([empty.status, empty.stderr]).toEqual([2, expect.stringContaining("out holds no plan")]);
});

test("the comment gives an exception and no command, and the allowed delete then stands out", async () => {
  const dir = folderWith({ ...REPOSITORY, ...plansBelow("out") });
  const comment = () => spandrel(dir, ["check", "out", "--format", "markdown"]);
  const { stdout: denied } = await comment();
  expect(denied).not.toMatch(/--allow|spandrel (check|exec)/);
  const [, file, exception] = /in (\S+), with a .*\n\n {2}```\n([^`]+)/.exec(denied);
  const path = join(dir, file);
  writeFileSync(path, readFileSync(path, "utf8").replace("rules:\n", `rules:\n${exception}`.trimEnd().concat("\n")));

  const { status, stdout } = await comment();
  expect([status, file]).toEqual([0, "db/spandrel.yaml"]);
  expect(stdout.match(/^(#+ .*|\*\*.*|- \*\*\w+)/gm).slice(0, 5)).toEqual([
    "## Spandrel check",
    "**4 plans: none denied. At risk: 1 delete (1 allowed). 1 other delete: 1 unguarded.**",
    "### `db`",
    "#### Allowed by an exception (1)",
    "- **allowed",
  ]);
});

test.each([
  ["denied", 40],
  ["quiet", 0],
])("a comment on 200 %s stacks fits, and names each", async (_, deletes) => {
  const stacks = Array.from({ length: 200 }, (_, index) => `live/eu-west-1/service-${index}`);
  const plan = json(...Array.from({ length: deletes }, (_, index) => removed(`x_db.a[${index}]`, { id: `${index}` })));
  const files = stacks.flatMap((stack) => [
    [`${stack}/main.tf`, ""],
    [`out/${stack}/tfplan.json`, plan],
  ]);
  const dir = folderWith({ ...Object.fromEntries(files), "spandrel.yaml": DENY });
  const { stdout } = await spandrel(dir, ["check", "out", "--format", "markdown"]);
  expect(Buffer.byteLength(stdout)).toBeLessThan(65_000);
  expect(stacks.filter((stack) => !stdout.includes(`\`${stack}\``))).toEqual([]);
  expect(stdout.includes("x_db.a[0]")).toBe(deletes > 0);
});

test("the folders that Terragrunt writes, of saved plans and of JSON, mirror its units", async () => {
  const unit = 'terraform { source = "../module" }\n';
  const dir = folderWith({
    "module/main.tf": 'resource "terraform_data" "it" {}',
    "app/terragrunt.hcl": unit,
    "db/terragrunt.hcl": unit,
    "db/spandrel.yaml": rules("resource: terraform_data, then: deny"),
  });
  const env = { TG_TF_PATH: "tofu", TG_NON_INTERACTIVE: "true", TF_CLI_ARGS_init: INIT[1] };
  const terragrunt = async (...args) => ok(await run(dir, "terragrunt", ["run", "--all", ...args], env));
  await terragrunt("--", ...APPLY);
  await terragrunt(`--out-dir=${dir}/saved`, `--json-out-dir=${dir}/out`, "--", "plan", "-destroy");
  for (const plans of ["out", "saved"]) expect(await outcomes(dir, plans)).toEqual([1, "db denied", "app unguarded"]);
});
