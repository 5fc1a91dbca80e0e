import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIRROR } from "../../scripts/tools/locations.mjs";
import { quote, runProgram, scratchFolder, spandrel, succeeded, tell } from "../stage.mjs";

export const title = "A refactor deletes nothing (OpenTofu, tls 4.0.5)";

const HEAD = `terraform {
  required_providers {
    tls = { source = "registry.terraform.io/hashicorp/tls", version = "4.0.5" }
  }
}
`;

// Nothing in the keys' own configuration tells one from another.
const SIGNER = `${HEAD}
variable "host" {}
resource "tls_private_key" "this" {
  algorithm = "ED25519"
}
resource "tls_cert_request" "this" {
  private_key_pem = tls_private_key.this.private_key_pem
  dns_names       = [var.host]
}
`;

const COUNTED = `${HEAD}
module "site" {
  source = "./signer"
  count  = 2
  host   = ["shop", "blog"][count.index]
}
`;

const KEYED = `${HEAD}
module "host" {
  source   = "./signer"
  for_each = toset(["blog", "shop"])
  host     = each.key
}
`;

const RULES = "rules:\n  - resource: tls_private_key\n    then: deny\n";
const APPLY = ["apply", "-auto-approve", "-no-color"];

export async function play() {
  const dir = scratchFolder({ "main.tf": COUNTED, "spandrel.yaml": RULES });
  mkdirSync(join(dir, "signer"));
  writeFileSync(join(dir, "signer/main.tf"), SIGNER);
  const init = async () => succeeded(await runProgram(dir, "tofu", ["init", `-plugin-dir=${MIRROR}`]));
  const exec = (args) => spandrel(dir, ["exec", "--", "tofu", ...args]);
  const ids = () =>
    readFileSync(join(dir, "terraform.tfstate"), "utf8")
      .match(/"id": ?"\w+"/g)
      .sort()
      .join();
  await init();
  tell("Create two keys with `count`", /\d+ added/.exec(succeeded(await exec(APPLY)).text)[0]);
  const before = ids();

  writeFileSync(join(dir, "main.tf"), KEYED);
  await init();
  const denied = await exec(["plan", "-no-color", "-out=tfplan"]);
  tell(
    "Rename the module, and use `for_each`",
    `${/\d+ to destroy/.exec(denied.text)[0]}; ${denied.ok ? "passed" : "denied"}`,
  );

  const moves = succeeded(await spandrel(dir, ["moves", "tfplan"]));
  tell("spandrel moves tfplan >> moved.tf", /Paired \d.*/.exec(moves.text)[0]);
  const blocks = moves.text.match(/moved \{[^}]*\}/g);
  for (const block of blocks) quote(block, /.*/s);
  appendFileSync(join(dir, "moved.tf"), blocks.join("\n"));

  const applied = succeeded(await exec(APPLY));
  tell("Apply", `${/\d+ destroyed/.exec(applied.text)[0]}; the keys are ${ids() === before ? "the same" : "new"}`);
}
