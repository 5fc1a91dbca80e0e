import { delimiter, join } from "node:path";
import { TEST_ENV, toolPath } from "../../scripts/tools/locations.mjs";
import { quote, runProgram, scratchFolder, spandrel, succeeded, tell } from "../stage.mjs";

export const title = "The rules hold for someone who never types `spandrel` (OpenTofu)";

const RULES = `rules:
  - address: terraform_data.orders
    then: deny
    because: It holds the orders.
`;

export async function play() {
  const dir = scratchFolder({ "main.tf": 'resource "terraform_data" "orders" {}\n', "spandrel.yaml": RULES });
  const shims = join(dir, "shims");
  const shell = (line) => runProgram(dir, "/bin/sh", ["-c", line], { PATH: shims + delimiter + TEST_ENV.PATH });
  const outcomeOf = async ({ ok }) =>
    `${ok ? "passed" : "stopped"}; the state has ${succeeded(await shell("tofu state list")).text.trim() || "nothing"}`;

  const { text } = succeeded(await spandrel(dir, ["init", "--guard"]));
  succeeded(await spandrel(dir, ["shim", shims]));
  tell("spandrel init --guard, and spandrel shim", /Wrote the guard into \S+tf/.exec(text)?.[0]);
  tell("tofu apply", await outcomeOf(succeeded(await shell("tofu apply -auto-approve"))));

  const bare = await shell("tofu destroy -auto-approve");
  tell("tofu destroy", await outcomeOf(bare));
  quote(bare.text, /It holds the orders\./);
  quote(bare.text, /SPANDREL_ALLOW=.*/);

  const around = await shell(
    `echo | '${toolPath("tofu")}' destroy -target=terraform_data.orders -auto-approve -no-color`,
  );
  tell("The same by its full path, with -target", await outcomeOf(around));
  quote(around.text, /Do not set this.*/);
}
