// `test` destroys all that its runs have in their state, and an `import` block puts a real object there.
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spandrel } from "../support/cli.js";
import { APPLY, ENGINES, INIT, moduleWith, ok, refused, requiring } from "../support/terraform.js";

test.each(ENGINES)("`%s test` is refused where it would import a guarded object, and destroy it", async (engine) => {
  const files = {
    "main.tf": `${requiring("fixture")}resource "fixture_thing" "db" { name = "db" }`,
    "spandrel.yaml": "rules: [{ address: fixture_thing.db, then: deny }]",
    "tests/main.tftest.hcl": 'run "it" {}',
  };
  const module = moduleWith(engine, files, { FIXTURE_DIR: "objects" });
  const objects = join(module.dir, "objects");
  mkdirSync(objects);
  for (const args of [INIT, APPLY]) ok(await module.plain(args));
  module.write("import.tf", 'import {\n to = fixture_thing.db\n id = "db"\n}\n');

  const ran = await module.exec(["test"]);
  expect(readdirSync(objects)).toEqual(["db.json"]);
  refused(ran, /import.tf imports fixture_thing.db.*spandrel.yaml:1/);

  module.write("tests/main.tftest.hcl", 'run "it" { command = plan }');
  ok(await module.exec(["test"]));
  expect(readdirSync(objects)).toEqual(["db.json"]);

  module.write("tests/main.tftest.hcl", 'run "it" {}');
  ok(await spandrel(module.dir, ["exec", "--allow", "fixture_thing.db", "--", engine, "test"], module.env));
  expect(readdirSync(objects)).toEqual([]);
});
