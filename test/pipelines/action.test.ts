import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planOf, removed, rules } from "../check/plans.js";
import { folderWith, run } from "../support/cli.js";
import { git } from "../support/git.js";
import { ROOT, toolPath } from "../support/tools.js";
import { BOT, pullRequestOn } from "./github.js";

const DENY = rules("resource: x_db, then: deny");
const dropping = (address) => JSON.stringify(planOf(removed(address, { id: "db-1" })));

/** The pull request deletes a database, and the rule that guards it. */
async function harmfulPullRequest(changes = {}) {
  const request = await pullRequestOn({ "infra/db/main.tf": "", "infra/db/spandrel.yaml": DENY });
  const edits = { "infra/db/spandrel.yaml": "rules: []", "infra/db/plan.json": dropping("x_db.main"), ...changes };
  cpSync(folderWith(edits), request.checkout, { recursive: true });
  const check = (more, env) => request.action({ plans: "*/plan.json", "working-directory": "infra", ...more }, env);
  return { ...request, check };
}

test("the base branch's rules deny, whatever the pull request does to them or to the environment", async () => {
  const { check, comments } = await harmfulPullRequest();
  const { status, commands, summary, path } = await check({}, { SPANDREL_ALLOW: "*" });
  expect(status).toBe(1);
  expect(commands).toEqual([expect.stringMatching(/^::error title=db%3A x_db.main is denied::.*db\/spandrel.yaml:2/)]);
  expect(summary).toContain("- **denied** `x_db.main`");
  expect(comments).toMatchObject([{ user: BOT, body: expect.stringContaining(summary.trim()) }]);
  expect((await run(ROOT, join(path[0], "spandrel"), ["--version"])).stdout).toMatch(/^\d+\.\d+/);
});

test("a new stack has its own rules, and a line that matches no plan is an error", async () => {
  const added = { "infra/new/spandrel.yaml": DENY, "infra/new/plan.json": dropping("x_db.main") };
  const { check } = await harmfulPullRequest(added);
  expect((await check({ plans: "new/plan.json" })).status).toBe(1);
  expect(await check({ plans: "new/plan.json\ngone/*.json" })).toMatchObject({
    status: 2,
    summary: expect.stringContaining("1 denied, 1 not checked"),
  });
});

test.each(["workflow-token", "personal-token"])("with a %s, its own comment is found on any page", async (token) => {
  const { check, comments, checkout } = await harmfulPullRequest();
  await check({ token });
  const [own] = comments;
  const copy = (id) => ({ id, user: { login: "outsider", type: "User" }, body: own.body });
  comments.unshift(...Array.from({ length: 120 }, (_, index) => copy(index + 1000)));
  writeFileSync(join(checkout, "infra/db/plan.json"), JSON.stringify(planOf()));
  expect((await check({ token })).status).toBe(0);
  expect(comments.filter(({ body }) => body.includes("none denied"))).toEqual([own]);
  await check({ token, title: "Production" });
  expect(comments.slice(121)).toMatchObject([{ body: expect.stringContaining("## Production") }]);
});

test("a fork's token cannot comment, and the job still fails with its summary", async () => {
  const { check, comments } = await harmfulPullRequest();
  const { status, commands, summary } = await check({ token: "fork-token" });
  expect([status, comments]).toEqual([1, []]);
  expect(commands.at(-1)).toMatch(/^::warning::There is no new comment: .*from a fork/);
  expect(summary).toContain("1 denied");
});

test("text from a plan stays text in the log and in an annotation", async () => {
  const address = 'x_db.a["\n::add-mask::one\r::notice::two,file=three::%0A##[error]four"]';
  const { commands } = await (await harmfulPullRequest({ "infra/db/plan.json": dropping(address) })).check();
  expect(commands).toEqual([expect.stringMatching(/^::error title=[^:,]*%250A[^:,]*::Delete denied/)]);
});

test("actionlint passes the project's workflows, and the manual's with the action", async () => {
  const pages = readdirSync(join(ROOT, "docs"), { recursive: true }).filter((name) => name.endsWith(".md"));
  const recipes = pages
    .flatMap((page) => [...readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/^```yaml\n(on:[\s\S]*?)^```/gm)])
    .map(([, text], index) => [`.github/workflows/manual-${index}.yml`, text.replaceAll(/\S+\/spandrel@\S+/g, "./")]);
  expect(recipes.join()).toContain("uses: ./");
  const dir = folderWith({ ...Object.fromEntries(recipes), "action.yml": readFileSync(join(ROOT, "action.yml")) });
  cpSync(join(ROOT, ".github"), join(dir, ".github"), { recursive: true });
  await git(dir, "init");
  expect(await run(dir, toolPath("actionlint"), [`-shellcheck=${toolPath("shellcheck")}`])).toMatchObject({
    status: 0,
    stdout: "",
  });
});
