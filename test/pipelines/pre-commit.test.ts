import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitSource, workshop } from "../package/workshop.js";
import { folderWith, run } from "../support/cli.js";
import { git } from "../support/git.js";
import { INIT, ok, requiring } from "../support/terraform.js";
import { toolPath } from "../support/tools.js";

const EXAMPLES = "tests:\n  - { name: it stays, resource: random_pet, old: { id: a }, expect: deny }\n";

test("the real pre-commit installs both hooks, and each stops the edit that it is for", async () => {
  const { source, registry, env } = await workshop();
  await commitSource(source);
  const hooks = [{ id: "spandrel-rules-check" }, { id: "spandrel-rules-test" }];
  const config = { repos: [{ repo: source, rev: await git(source, "rev-parse", "HEAD"), hooks }] };
  const dir = folderWith({
    ".pre-commit-config.yaml": JSON.stringify(config),
    ".gitignore": ".terraform\n",
    "my db/main.tf": requiring("random"),
    "my db/spandrel.test.yaml": EXAMPLES,
  });
  ok(await run(join(dir, "my db"), "tofu", INIT));
  await git(dir, "init");
  const home = { ...env, PRE_COMMIT_HOME: folderWith({}) };
  async function resultsFor(rule) {
    writeFileSync(join(dir, "my db/spandrel.yaml"), `rules: [{ ${rule} }]\n`);
    await git(dir, "add", "--all");
    const { stdout } = await run(dir, toolPath("pre-commit"), ["run", "--color=never"], home);
    return stdout.match(/(?<=\.\.\.)(Passed|Failed)$/gm) ?? stdout;
  }

  expect(await resultsFor("resource: random_pet, then: deny")).toEqual(["Passed", "Passed"]);
  expect(await resultsFor("resource: [random_pet, random_ide], then: deny")).toEqual(["Failed", "Passed"]);
  expect(await resultsFor("resource: random_pet, then: warn")).toEqual(["Passed", "Failed"]);
  expect(registry.requests).toEqual([]);
});
