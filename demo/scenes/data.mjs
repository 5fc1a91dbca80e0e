import { MIRROR } from "../../scripts/tools/locations.mjs";
import { quote, runProgram, scratchFolder, spandrel, succeeded, tell } from "../stage.mjs";

export const title = "Data is not lost by an update either (OpenTofu, aws 6.46.0)";

const SOURCE = "registry.terraform.io/hashicorp/aws";

const MODULE = `
terraform {
  required_providers {
    aws = { source = "${SOURCE}", version = "6.46.0" }
  }
}
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "demo"
  secret_key                  = "demo"
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}
variable "days" {}

resource "aws_cloudwatch_log_group" "audit" {
  name              = "audit"
  retention_in_days = var.days
}
`;

/** A log group that keeps a year. With this state and no refresh, a plan asks nothing of AWS. */
const STATE = JSON.stringify({
  version: 4,
  serial: 1,
  lineage: "demo",
  resources: [
    {
      mode: "managed",
      type: "aws_cloudwatch_log_group",
      name: "audit",
      provider: `provider["${SOURCE}"]`,
      instances: [
        {
          attributes: {
            id: "audit",
            name: "audit",
            name_prefix: "",
            log_group_class: "STANDARD",
            retention_in_days: 365,
          },
        },
      ],
    },
  ],
});

const ENV = { AWS_ENDPOINT_URL: "http://127.0.0.1:1", AWS_CONFIG_FILE: "/dev/null" };

export async function play() {
  const dir = scratchFolder({ "main.tf": MODULE, "terraform.tfstate": STATE });
  const plan = (days) =>
    spandrel(dir, ["exec", "--", "tofu", "plan", "-refresh=false", "-no-color", `-var=days=${days}`], ENV);
  const outcomeOf = ({ ok, text }) => `${/\d+ to change, \d+ to destroy/.exec(text)?.[0]}; ${ok ? "passed" : "denied"}`;
  succeeded(await runProgram(dir, "tofu", ["init", `-plugin-dir=${MIRROR}`]));

  const { text } = succeeded(await spandrel(dir, ["init"]));
  tell("spandrel init", /includes \S+yaml/.exec(text)?.[0]);
  quote(text, /guarded.*\n.*against.*/);

  const cut = await plan(1);
  tell("Cut a log group's retention to a day", outcomeOf(cut));
  quote(cut.text, /`?retention_in_days`? (goes|changes) from 365 to 1/);
  quote(cut.text, /Logs older[^.]*\./);
  tell("Raise it to two years", outcomeOf(succeeded(await plan(731))));
}
