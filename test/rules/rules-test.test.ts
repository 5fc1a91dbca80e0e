import { expect, test } from "vitest";
import { shippedPacks } from "../../src/distribution/packs.js";
import { folderWith, spandrel } from "../support/cli.js";
import { ROOT } from "../support/tools.js";

const RULES = "rules:\n  - { resource: aws_db_instance, then: deny, because: It holds the orders. }";
const expecting = (action) => `tests:\n  - { name: the database, resource: aws_db_instance, expect: ${action} }`;

test("`rules test` passes the examples of every pack", async () => {
  const files = shippedPacks()
    .filter((name) => !name.includes("/"))
    .map((name) => `packs/examples/${name.slice(0, -5)}/spandrel.test.yaml`);
  const ran = await spandrel(ROOT, ["rules", "test", ...files]);
  expect(ran).toMatchObject({ status: 0, stderr: "", stdout: expect.stringMatching(/\n\d\d passed, 0 failed\n$/) });
});

test("a failure says where, what came instead, and why", async () => {
  const dir = folderWith({ "spandrel.yaml": RULES, "spandrel.test.yaml": expecting("none") });
  expect(await spandrel(dir, ["rules", "test"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(
      /FAIL the database\n +spandrel.test.yaml:2: expected none, but got deny.\n.*spandrel.yaml:2.*It holds the orders.\n0 passed, 1 failed/,
    ),
  });
});

test("each file is run against its own folder's rules, with what they inherit", async () => {
  const dir = folderWith({
    "spandrel.yaml": `inherited: true\n${RULES}`,
    "prod/t.yaml": expecting("deny"),
    "dev/spandrel.yaml": "rules: [{ resource: aws_db_instance, then: allow }]",
    "dev/t.yaml": expecting("allow"),
  });
  expect(await spandrel(dir, ["rules", "test", "prod/t.yaml", "dev/t.yaml"])).toMatchObject({ status: 0 });
});

test.each([
  [{ "spandrel.yaml": RULES }, /there is no file `spandrel.test.yaml`/],
  [{ "spandrel.test.yaml": expecting("none") }, /there is no spandrel.yaml/],
  [{ "spandrel.yaml": "rules: [{}]", "spandrel.test.yaml": expecting("none") }, /spandrel.yaml:1/],
])("nothing passes for want of a file (%#)", async (files, message) => {
  const ran = await spandrel(folderWith(files), ["rules", "test"]);
  expect(ran).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});
