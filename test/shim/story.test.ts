// Somebody who never types `spandrel`, in a repository that has had `init --guard`, on a machine that has the shims.
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, spandrel } from "../support/cli.js";
import { ok, refused, SLOWLY } from "../support/terraform.js";
import { scratchDir, toolPath } from "../support/tools.js";
import { allowingIn, withShims } from "./shims.js";

const DATABASE = 'resource "terraform_data" "db" {}\n';
const DENY = "rules: [{ address: '*terraform_data.db', then: deny }]\n";

test("no way of typing a destroy takes a database, and ordinary work goes on", SLOWLY, async () => {
  const outside = scratchDir();
  const root = folderWith({
    "spandrel.yaml": `inherited: true\n${DENY}`,
    "modules/db/main.tf": DATABASE,
    "unit-module/main.tf": `${DATABASE}terraform {\n backend "local" { path = "${outside}/state" }\n}\n`,
    "stacks/orders/main.tf": 'module "db" { source = "../../modules/db" }\n',
    "stacks/users/main.tf": DATABASE,
    "stacks/users/spandrel.yaml": "max-deletes: 5\n",
    "stacks/unit/terragrunt.hcl": 'terraform { source = "../../unit-module" }\n',
  });
  const terragrunt = { TG_TF_PATH: undefined, TG_NON_INTERACTIVE: "true", TG_DOWNLOAD_DIR: join(outside, "downloads") };
  const { sh } = await withShims({ ...terragrunt, TG_NO_COLOR: "true", TG_LOG_FORMAT: "bare" });
  const [orders, users, unit] = ["orders", "users", "unit"].map((name) => join(root, "stacks", name));
  const states = [join(orders, "terraform.tfstate"), join(users, "terraform.tfstate"), join(outside, "state")];
  const databases = () => states.map((path) => /"name": ?"db"/.test(readFileSync(path, "utf8")));

  const { stdout } = ok(await spandrel(root, ["init", "--guard"]));
  expect(["modules/db", "unit-module"].filter((dir) => existsSync(join(root, dir, "spandrel.tf")))).toEqual([]);
  expect((await spandrel(root, ["doctor"])).stdout.match(/\S+(?= has rules and no guard)/g)).toEqual(["stacks/unit"]);
  appendFileSync(join(unit, "terragrunt.hcl"), /^generate .*?^}\n/ms.exec(stdout)[0]);

  ok(await sh(orders, "tofu init && tofu fmt -check spandrel.tf && tofu apply -auto-approve"));
  ok(await sh(users, "terraform apply -auto-approve"));
  ok(await sh(unit, "terragrunt apply -auto-approve"));

  for (const [dir, engine, address] of [
    [orders, "tofu", "module.db.terraform_data.db"],
    [users, "terraform", "terraform_data.db"],
  ]) {
    refused(await sh(dir, `${engine} destroy -auto-approve`), `denied: ${address}`);
    refused(await sh(root, `echo | ${engine} -chdir=${dir} destroy -target=${address} -auto-approve`), "denied: ");
    for (const answer of ["", "yes"])
      refused(
        await sh(dir, `echo ${answer} | ${toolPath(engine)} destroy -target=${address} -auto-approve`),
        /No value for required variable.*Do not set this, even with -var. Run the command through `spandrel exec/,
      );
  }
  const denied = await sh(root, "terragrunt --working-dir stacks/unit destroy -auto-approve");
  refused(denied, "denied: terraform_data.db");
  refused(
    await sh(unit, `TG_TF_PATH=${toolPath("tofu")} terragrunt destroy -auto-approve </dev/null`),
    "spandrel_exec",
  );
  expect(databases()).toEqual([true, true, true]);

  appendFileSync(join(users, "main.tf"), 'resource "terraform_data" "cache" {}\n');
  const work = "terraform plan -out=saved && terraform apply saved && echo terraform_data.db.id | terraform console";
  expect(ok(await sh(users, work)).stderr).toBe("");
  ok(await sh(users, "terraform destroy -target=terraform_data.cache -auto-approve"));

  // The parent's rules do not make up for the stack's own.
  writeFileSync(join(users, "spandrel.yaml"), "");
  refused(await sh(users, "terraform plan"), "the rules of spandrel.yaml, which has none");
  rmSync(join(users, "spandrel.yaml"));
  refused(await sh(users, "terraform plan"), "the rules of spandrel.yaml, which is gone");

  ok(await sh(root, allowingIn(denied)));
  expect(databases()).toEqual([true, true, false]);
});
