// Which files of a folder are plans, and whose. One that is missed, or given to another stack, would pass in silence.
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { findPlans } from "../../src/commands/check/find-plans.js";
import { packArchive } from "../../src/terraform/plan/archive.js";
import { folderWith } from "../support/cli.js";

const STACKS = { "spandrel.yaml": "", "db/main.tf": "", "prod/app/main.tf": "" };

test.each([
  ["out", "out/db/tfplan.json", "db"],
  ["out/db", "out/db/tfplan.json", "db"],
  ["out/prod", "out/prod/app/tfplan.json", "prod/app"],
  [".", "out/db/tfplan.json", "db"],
  ["out", "out/tfplan.json", ""],
  ["out", "out/removed/db/tfplan.json", "removed/db"],
  ["prod", "prod/app/plans/tfplan.json", "prod/app/plans"],
  ["db/plans", "db/plans/tfplan.json", "db/plans"],
])("given %s, %s has the rules of the folder `%s`", (given, plan, stack) => {
  const top = folderWith({ ...STACKS, [plan]: "" });
  expect(findPlans([given], top).map(({ dir }) => relative(top, dir))).toEqual([stack]);
});

test("a plan of a stack that only the base branch still has is that stack's", () => {
  const [top, base] = [folderWith({ "out/db/tfplan.json": "" }), folderWith(STACKS)];
  expect(findPlans(["out/db/tfplan.json"], top, base)).toMatchObject([{ dir: join(top, "db") }]);
});

test("a plan counts whatever its name, and once if it is there both saved and as JSON", async () => {
  const zipOf = (name) => packArchive(new Map([[name, Buffer.from("")]]));
  const plans = {
    "db/tf.out": await zipOf("tfplan"),
    "db/prod.json": '{"format_version":"1.2","planned_values":{}}',
    "db/steps.json": '{\n  "steps": [\n    {\n      "op": "same"',
    "db/other.tfplan": "",
  };
  const others = {
    "db/prod.tfplan": await zipOf("tfplan"),
    "db/other.json": "{}",
    "db/lambda.zip": await zipOf("index.js"),
    "db/state.json": '{"format_version":"1.0","values":{}}',
    "db/build.json": '{"steps": [{"name": "build"}]}',
  };
  const found = findPlans(["."], folderWith({ ...STACKS, ...plans, ...others }));
  expect(found.map(({ name }) => name).sort()).toEqual(Object.keys(plans).sort());
});
