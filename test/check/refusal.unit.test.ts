// What a report leads with, how a refusal is grouped, and which flag it prints.

import { join } from "node:path";
import { expect, test } from "vitest";
import { checkPlan } from "../../src/api/index.js";
import { renderWarned } from "../../src/check/allowances.js";
import { check } from "../../src/check/check.js";
import { readRuleSet } from "../../src/rules/load.js";
import { folderWith } from "../support/cli.js";
import { checked, created, planOf, read, removed, replaced, rules, updated } from "./plans.js";

const DB = { name: "a", days: 7 };
const SHORTER = updated("x_db.a", DB, { ...DB, days: 1 });
const FORBID = "resource: x_db, change: days, then: forbid";
const DENY = "resource: x_db, then: deny";
const PACK = "include: spandrel/packs/never-delete-data.yaml\n";

test("a teardown of 13 guarded resources says each cause once, and gives one command", async () => {
  const entries = Array.from({ length: 13 }, (_, index) => removed(`${index % 4 ? "x_db" : "x_log"}.n${index}`));
  const yaml = rules(`${DENY}, because: It holds the orders.`, "resource: x_log, then: deny");
  const { text, markdown } = await checked(planOf(...entries), yaml);
  expect(text.split("\n")).toHaveLength(2 + 13 + 2 + 3);
  expect(text.split("\n")[0]).toBe("The plan is denied. At risk: 13 deletes (13 denied).");
  for (const [format, way] of [
    [text, "spandrel check plan"],
    [markdown, "then: allow"],
  ]) {
    expect(format.match(/It holds the orders|spandrel check plan|then: allow/g)).toEqual(["It holds the orders", way]);
  }
  expect(text).toContain("To allow these 13 deletes:");
  const allowed = [...text.matchAll(/--allow (\S+)/g)].map(([, pattern]) => pattern);
  expect(await checked(planOf(...entries), yaml, { allowed })).toMatchObject({ denials: [], warnings: [] });
});

test("the one command has the narrowest flag for each denial, and gets past `max-deletes` too", async () => {
  const plan = planOf(SHORTER, created("x_ttl.a", {}), removed("x_db.b"), removed("x_vm.a"), removed("x_vm.b"));
  const yaml = `max-deletes: 1\n${rules(FORBID, DENY, "resource: x_ttl, create: true, then: forbid")}`;
  const { text, denials } = await checked(plan, yaml);
  expect(text.split("\n").at(-1)).toBe(
    "  spandrel check plan.json --allow x_db.b --allow x_vm.b --allow-change x_db.a --allow-change x_ttl.a",
  );
  expect(denials.map(({ allowChange }) => allowChange)).toEqual([["x_db.a"], undefined, ["x_ttl.a"], undefined]);
  const options = { allowed: ["x_db.b", "x_vm.b"], allowedChanges: ["x_db.a", "x_ttl.a"] };
  expect(await checked(plan, yaml, options)).toMatchObject({ denials: [], warnings: [] });
});

test.each([
  ["a delete", [FORBID, DENY], removed("x_db.a", DB)],
  ["a replacement that a rule denies", [FORBID, DENY], replaced("x_db.a", DB, { name: "b", days: 1 }, [["name"]])],
  ["a replacement for the forbidden change", [FORBID], replaced("x_db.a", DB, { ...DB, days: 1 }, [["days"]])],
  [
    "a requested replacement",
    [FORBID],
    replaced("x_db.a", DB, { ...DB, days: 1 }, [], { reason: "replace_by_request" }),
  ],
])("`--allow-change` does not let %s through", async (_, lines, entry) => {
  const { outcomes, text } = await checked(planOf(entry), rules(...lines), { allowedChanges: ["*"] });
  expect(outcomes).toEqual(["denied"]);
  expect(text).toContain("plan.json --allow x_db.a");
});

test("`--allow-change` takes nothing out of `max-deletes`, and says when it allows nothing", async () => {
  const { denials, warnings } = await checked(planOf(removed("x_db.a")), "max-deletes: 0", {
    allowedChanges: ["x_db.a"],
  });
  expect(denials).toMatchObject([{ kind: "max-deletes" }]);
  expect(warnings).toEqual([expect.stringMatching(/SPANDREL_ALLOW_CHANGE.*nothing that it matches is forbidden/)]);
});

test("`max-deletes` is named only where there is one", async () => {
  const summaryUnder = async (yaml) =>
    (await checked(planOf(removed("x_vm.a")), yaml, { allowed: ["x_vm.a"] })).summary;
  expect(await summaryUnder("max-deletes: 0")).toContain("`max-deletes` does not count it");
  expect(await summaryUnder(rules(DENY))).toMatch(/covers it, though no rule denies it\.$/);
});

test("every format leads with what is at risk, and lists the worst first", async () => {
  const plan = planOf(removed("x_vm.a"), SHORTER, removed("aws_db_instance.a"));
  const found = await checked(plan, PACK + rules(`${FORBID}, only-warn: true`), { allowed: ["aws_db_instance.a"] });
  const headline = "At risk: 1 delete and 1 change (1 allowed, 1 warned). 1 other delete: 1 unguarded.";
  expect(found).toMatchObject({ headline, atRisk: ["aws_db_instance.a", "x_db.a"] });
  expect([found.text.split("\n")[0], found.markdown.split("\n")[2]]).toEqual([headline, headline]);
  expect(found.text.match(/^\w+(?=: [xa])/gm)).toEqual(["allowed", "warned", "unguarded"]);
  expect((await checked(planOf(updated("x_vm.a", DB, {})), rules(FORBID))).text).toBe("No deletes.");
});

test("what a pack on data guards is called data", async () => {
  const file = join(folderWith({ "spandrel.yaml": PACK }), "spandrel.yaml");
  const { headline } = await checkPlan(planOf(removed("aws_db_instance.a")), { rules: [file] });
  expect(headline).toBe("The plan is denied. Data at risk: 1 delete (1 denied).");
});

test("what is only warned of is named before the prompt", async () => {
  const warnedUnder = async (yaml) => {
    const ruleSet = await readRuleSet(join(folderWith({ "a.yaml": yaml }), "a.yaml"));
    return renderWarned(check(read(planOf(SHORTER, removed("x_vm.a"))), { ruleSets: [ruleSet] }));
  };
  expect(await warnedUnder(rules(`${FORBID}, only-warn: true`))).toBe(
    "the rules warn of 1 change in this plan: x_db.a.",
  );
  expect(await warnedUnder(rules(`${DENY}, only-warn: true`))).toBeUndefined();
});

const NO_SNAPSHOT = "There will be no final snapshot";

test.each([
  [{ skip_final_snapshot: true, backup_retention_period: 0 }, `${NO_SNAPSHOT}, and it has no automated backups.`],
  [{ skipFinalSnapshot: true, backupRetentionPeriod: 7 }, `${NO_SNAPSHOT}.`],
  [{ backup_retention_period: 7, delete_automated_backups: true }, "Its automated backups are deleted with it."],
  [{ snapshot_retention_limit: 1, final_snapshot_identifier: null }, `${NO_SNAPSHOT}.`],
  [{ point_in_time_recovery: [{ enabled: false }] }, "It has no backup for point-in-time recovery."],
  [{ settings: { backupConfiguration: { enabled: false } } }, "It has no automated backups."],
  [{ skip_final_snapshot: false, backup_retention_period: 7, delete_automated_backups: false }, undefined],
  [{ skip_final_snapshot: true, replicate_source_db: "orders" }, undefined],
  [{ snapshot_retention_limit: 1, final_snapshot_identifier: "last" }, undefined],
  [{ settings: [], point_in_time_recovery: null }, undefined],
])("the delete of a database with %j says: %s", async (state, sentence) => {
  const plan = planOf(removed("x_db.a", state));
  const [denied, allowed] = [await checked(plan, rules(DENY)), await checked(plan, rules(DENY), { allowed: ["*"] })];
  expect(denied.deletes[0].noBackup).toBe(sentence);
  for (const text of [denied.text, denied.markdown, allowed.text, allowed.summary])
    expect(/snapshot|backup/.test(text) ? text : undefined).toEqual(sentence && expect.stringContaining(sentence));
});
