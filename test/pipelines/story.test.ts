import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, run, spandrel } from "../support/cli.js";
import { commitAll, git } from "../support/git.js";
import { recordIn } from "../support/record.js";
import { APPLY, INIT, ok, refused, requiring } from "../support/terraform.js";
import { pullRequestOn } from "./github.js";

const STACKS = ["app", "db", "net"];
const things = (...names) =>
  requiring("fixture") + names.map((name) => `resource "fixture_thing" "${name}" { name = "${name}" }\n`).join("");

/** The environment of a Spandrel whose clock is some days ahead. */
function daysLater(days) {
  const clock = `const Real = Date, now = () => Real.now() + ${days} * 86_400_000;
globalThis.Date = class extends Real { static now = now; constructor(...args) { super(...(args.length ? args : [now()])); } };`;
  return { NODE_OPTIONS: `--require=${join(folderWith({ "clock.cjs": clock }), "clock.cjs")}` };
}

test("a delete is denied in a pull request, reviewed into the policy, recorded, and its exception expires", async () => {
  const { base, checkout, comments, action } = await pullRequestOn({
    ".gitignore": ".terraform*\n*.tfstate*\ntfplan\n",
    "spandrel.yaml": "inherited: true\nfinal: true\nrules:\n  - { resource: fixture_thing, then: deny }\n",
    "app/main.tf": things("queue"),
    "db/main.tf": things("orders", "legacy"),
    "net/main.tf": things("zone"),
  });
  const env = { FIXTURE_IDS: "name", SPANDREL_RECORD: join(folderWith({}), "runs.jsonl") };
  const plain = (stack, args) => run(join(checkout, stack), "tofu", args, env);
  const exec = (args, more = {}) =>
    spandrel(join(checkout, "db"), ["exec", "--", "tofu", ...args], { ...env, ...more });
  for (const stack of STACKS) for (const args of [INIT, APPLY]) ok(await plain(stack, args));

  // The pull request takes one object out of `db`, and adds one to `app`.
  writeFileSync(join(checkout, "db/main.tf"), things("orders"));
  writeFileSync(join(checkout, "app/main.tf"), things("queue", "cache"));
  for (const stack of STACKS) ok(await plain(stack, ["plan", "-out=tfplan"]));
  const check = (more?) => action({ plans: "*/tfplan" }, more);
  expect((await check()).status).toBe(1);
  expect(comments[0].body).toMatch(
    /3 plans: 1 denied[\s\S]*`fixture_thing.legacy`[\s\S]*Nothing to report: `app`, `net`/,
  );
  refused(await exec(APPLY, { SPANDREL_ALLOW: "*" }), "is final");

  // The exception that the comment gives is merged into the policy, and the same comment is brought up to date.
  const [, exception] = /in spandrel.yaml, with a .*\n\n {2}```\n([^`]+)\n {2}```/.exec(comments[0].body);
  expect(exception).toMatch(/if: old.id == "legacy"[\s\S]*until: /);
  const policy = readFileSync(join(base, "spandrel.yaml"), "utf8");
  writeFileSync(
    join(base, "spandrel.yaml"),
    policy.replace("rules:\n", `rules:\n${exception}\n    because: Its rows were moved.\n`),
  );
  await commitAll(base, "Let the legacy database go");
  expect((await check()).status).toBe(0);
  expect(comments).toMatchObject([
    { body: expect.stringMatching(/\*\*allowed\*\* `fixture_thing.legacy`[\s\S]*rows were moved/) },
  ]);

  // It holds for that object alone, and only until its date.
  await git(checkout, "pull");
  refused(await exec(["destroy", "-auto-approve"]), /Denied: 1 delete.*fixture_thing.orders/);
  refused(await exec(APPLY, daysLater(16)), /expired.*denied: fixture_thing.legacy/);
  expect((await check(daysLater(16))).status).toBe(1);
  ok(await exec(APPLY));

  const runs = recordIn(env.SPANDREL_RECORD);
  expect(runs.map(({ outcome }) => outcome)).toEqual(["denied", "denied", "denied", "applied"]);
  expect(runs.flatMap(({ deleted }) => deleted)).toEqual([
    { address: "fixture_thing.legacy", type: "fixture_thing", id: "legacy" },
  ]);
  expect(runs[3].lifted).toMatchObject([
    { by: expect.stringMatching(/spandrel.yaml:4$/), because: "Its rows were moved." },
  ]);
});
