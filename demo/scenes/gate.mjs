import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIRROR } from "../../scripts/tools/locations.mjs";
import { quote, runProgram, scratchFolder, spandrel, succeeded, tell } from "../stage.mjs";

export const title = "Nothing is deleted against a rule, whatever the cause (OpenTofu, tls 4.0.5)";

const moduleWith = (name) => `
terraform {
  required_providers {
    tls = { source = "registry.terraform.io/hashicorp/tls", version = "4.0.5" }
  }
}
resource "tls_private_key" "${name}" {
  algorithm = "ED25519"
}
`;

const RULES = `rules:
  - resource: tls_private_key
    then: deny
    because: Every certificate is signed with it.
`;

const APPLY = ["apply", "-auto-approve", "-no-color"];

export async function play() {
  const dir = scratchFolder({ "main.tf": moduleWith("root"), "spandrel.yaml": RULES });
  const tofu = (args) => runProgram(dir, "tofu", args);
  const exec = (args, own = []) => spandrel(dir, ["exec", ...own, "--", "tofu", ...args]);
  const outcomeOf = async ({ ok }) => {
    const stored = succeeded(await tofu(["state", "list"])).text.trim();
    return `${ok ? "applied" : "denied"}; the state has ${stored || "nothing"}`;
  };
  succeeded(await tofu(["init", `-plugin-dir=${MIRROR}`]));
  tell("Create a signing key", await outcomeOf(succeeded(await exec(APPLY))));

  const replaced = await exec([...APPLY, "-replace=tls_private_key.root"]);
  tell("Ask for -replace", await outcomeOf(replaced));
  quote(replaced.text, /Delete denied.*/);

  writeFileSync(join(dir, "main.tf"), moduleWith("authority"));
  const renamed = await exec(APPLY);
  tell("Rename its block", await outcomeOf(renamed));
  quote(renamed.text, /moved \{[^}]*\}/);

  const destroy = ["destroy", "-auto-approve", "-no-color"];
  const destroyed = await exec(destroy);
  tell("Destroy", await outcomeOf(destroyed));
  quote(destroyed.text, /spandrel exec --allow.*/);
  tell("Allow that one delete", await outcomeOf(succeeded(await exec(destroy, ["--allow", "tls_private_key.root"]))));
}
