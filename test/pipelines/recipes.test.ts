// The shell lines of the manual's GitLab and Atlantis recipes, with the variables that each service documents.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { folderWith, run, spandrel } from "../support/cli.js";
import { blocksIn } from "../support/manual.js";
import { APPLY, INIT, ok } from "../support/terraform.js";
import { CLI, ROOT, TEST_ENV } from "../support/tools.js";
import { pullRequestOn } from "./github.js";

const LENIENT = "max-deletes: 9";

function recipeUnder(heading) {
  const page = readFileSync(join(ROOT, "docs/reference/pipelines.md"), "utf8");
  return parse(/```yaml\n([^`]*)/.exec(page.slice(page.indexOf(`## ${heading}\n`)))[1]);
}

/** Two applied stacks with the guard. The pull request empties both, and takes away the rule that guards `db`. */
async function pullRequest(engine) {
  const module = 'resource "terraform_data" "it" {}';
  const { base, checkout, action } = await pullRequestOn({
    "app/main.tf": module,
    "app/spandrel.yaml": LENIENT,
    "db/main.tf": module,
    "db/spandrel.yaml": "rules: [{ resource: terraform_data, then: deny }]",
  });
  for (const stack of ["app", "db"]) {
    ok(await run(join(checkout, stack), engine, APPLY));
    writeFileSync(join(checkout, stack, "main.tf"), "");
    writeFileSync(join(checkout, stack, "spandrel.yaml"), LENIENT);
  }
  ok(await spandrel(checkout, ["init", "--guard"]));
  const bin = folderWith({});
  symlinkSync(CLI, join(bin, "spandrel"));
  return { base, checkout, action, env: { PATH: bin + delimiter + TEST_ENV.PATH, TF_CLI_ARGS_init: INIT[1] } };
}

test("the GitLab recipe fails by the target branch's rules, and leaves its report", async () => {
  const { script, variables } = recipeUnder("GitLab").plan;
  const { base, checkout, env } = await pullRequest("tofu");
  const job = { ...env, CI_REPOSITORY_URL: `file://${base}`, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main" };
  const statusFor = async (STACKS) =>
    (await run(checkout, "sh", ["-ec", script.join("\n")], { ...job, STACKS })).status;
  expect(await statusFor(variables.STACKS)).toBe(1);
  expect(readFileSync(join(checkout, "spandrel.md"), "utf8")).toContain("2 plans: 1 denied.");
  expect(await statusFor("app")).toBe(0);
});

test("the Atlantis recipe, run for two projects at once, removes only the plan that is denied", async () => {
  const { plan, apply } = recipeUnder("Atlantis").workflows.guarded;
  const { checkout, env } = await pullRequest("terraform");
  function step({ run: script }, stack) {
    const files = {
      PLANFILE: join(checkout, stack, "default.tfplan"),
      SHOWFILE: join(checkout, stack, "default.json"),
    };
    const project = { ...env, ...files, BASE_BRANCH_NAME: "main", REPO_REL_DIR: stack, WORKSPACE: "default" };
    return run(join(checkout, stack), "sh", ["-c", script], project);
  }
  const [app, db] = await Promise.all(["app", "db"].map((stack) => step(plan.steps[1], stack)));
  expect([app.status, db.status]).toEqual([0, 1]);
  expect(db.stdout).toContain("denied: terraform_data.it");
  expect(existsSync(join(checkout, "db/default.tfplan"))).toBe(false);
  // Nothing that the projects share is written, as FETCH_HEAD would be.
  expect(existsSync(join(checkout, ".git/FETCH_HEAD"))).toBe(false);
  expect(ok(await step(apply.steps[0], "app")).stdout).toContain("1 destroyed");
});

test("the GitHub recipe plans through the shims that the action puts on PATH, and checks by the base branch", async () => {
  const { steps } = parse(blocksIn("yaml").find(({ text }) => text.includes("puts the shims on PATH")).text).jobs.plan;
  const { checkout, action } = await pullRequest("tofu");
  const { status, path } = await action();
  expect(status).toBe(0);
  const script = steps.find((step) => step.run).run.replace("stacks/*", "app db");
  const env = { PATH: [...path, TEST_ENV.PATH].join(delimiter) };
  ok(await run(checkout, "bash", ["-ec", script], env));
  expect(await action({ plans: "*/tfplan" }, env)).toMatchObject({
    status: 1,
    summary: expect.stringContaining("2 plans: 1 denied"),
  });
});
