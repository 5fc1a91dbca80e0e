// A stack such as people have: several kinds of aws resource, from a TypeScript program.
import { spawn } from "node:child_process";
import { TEST_ENV, toolPath } from "../../scripts/tools/locations.mjs";
import { moduleWith } from "../module.mjs";
import { peerStack } from "../peer.mjs";
import { stackWith } from "../stack.mjs";
import { count } from "../table.mjs";

const VERSION = "6.46.0";
const tags = { team: "orders" };
const policy = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }],
});

/** Terraform's type, the SDK's class, and the arguments for a name. */
const KINDS = [
  // moto drops the tags that a bucket is created with.
  ["aws_s3_bucket", "S3Bucket", (bucket) => ({ bucket })],
  ["aws_iam_role", "IamRole", (name) => ({ name, assume_role_policy: policy, tags })],
  ["aws_sns_topic", "SnsTopic", (name) => ({ name, tags })],
  ["aws_ssm_parameter", "SsmParameter", (name) => ({ name, type: "String", value: "on", tags })],
  ["aws_cloudwatch_log_group", "CloudwatchLogGroup", (name) => ({ name, retention_in_days: 7, tags })],
];

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
const camelCased = (object) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [camelCase(key), value]));

const configOf = (settings, ...packages) =>
  Object.fromEntries(
    packages.flatMap((pkg) => Object.entries(camelCased(settings)).map(([key, value]) => [`${pkg}:${key}`, value])),
  );

async function startMoto() {
  const server = spawn(toolPath("moto_server"), ["-H", "127.0.0.1", "-p", "0"], {
    env: TEST_ENV,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const close = () => server.kill("SIGKILL");
  process.on("exit", close);
  let printed = "";
  const url = await new Promise((resolve, reject) => {
    server.on("error", reject).on("exit", () => reject(new Error(`moto did not start:\n${printed}`)));
    server.stderr.on("data", (chunk) => {
      printed = (printed + chunk).slice(-4000);
      const [, found] = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(printed) ?? [];
      if (found) resolve(found);
    });
  });
  const settings = {
    region: "us-east-1",
    access_key: "test",
    secret_key: "test",
    skip_credentials_validation: true,
    s3_use_path_style: true,
  };
  // As the proxy too, so that no call can leave this machine.
  const proxies = Object.fromEntries(
    ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, url]),
  );
  const noAccount = { AWS_CONFIG_FILE: "/dev/null", AWS_SHARED_CREDENTIALS_FILE: "/dev/null", AWS_PROFILE: undefined };
  const env = { AWS_ENDPOINT_URL: url, ...proxies, NO_PROXY: "127.0.0.1/32", no_proxy: "127.0.0.1/32", ...noAccount };
  return { settings, env, close };
}

export function mixed({ size, peer }) {
  const total = Math.ceil(size / 5);
  const resources = (side) =>
    Array.from({ length: total }, (_, at) => {
      const [type, className, argumentsFor] = KINDS[at % KINDS.length];
      return { type, className, name: `r${at}`, args: argumentsFor(`${side}-${at}`) };
    });
  let starting;
  const moto = () => (starting ??= startMoto());

  return {
    close: async () => (await starting)?.close(),
    sides: {
      async spandrel() {
        const { settings, env } = await moto();
        const lines = resources("pulumi").map(
          ({ className, name, args }) => `new aws.${className}("${name}", ${JSON.stringify(camelCased(args))});`,
        );
        const stack = await stackWith({
          provider: ["hashicorp/aws", VERSION],
          typescript: ['import * as aws from "./sdks/aws";', ...lines].join("\n"),
          config: configOf(settings, "aws"),
          env,
        });
        await stack.up();
        return () => stack.unchanged(total + 1);
      },
      async peer() {
        const { settings, env } = await moto();
        const lines = resources("peer").map(({ className, name, args }) => {
          const token = `aws:index/${className[0].toLowerCase()}${className.slice(1)}:${className}`;
          return `new pulumi.CustomResource("${token}", "${name}", ${JSON.stringify(camelCased(args))}, {}, false, ref);`;
        });
        // Versions of the CLI differ in which name holds the settings.
        const config = configOf(settings, "aws", "terraform-provider");
        const stack = await peerStack(peer, ["aws", VERSION], { program: lines.join("\n"), config, env });
        await stack.up();
        return () => stack.unchanged(total + 1);
      },
      async tofu() {
        const { settings, env } = await moto();
        const resource = resources("tofu").map(({ type, name, args }) => ({ [type]: { [name]: args } }));
        const module = moduleWith("aws", VERSION, { config: { provider: { aws: settings }, resource }, env });
        await module.init();
        await module.tofu(["apply", "-auto-approve"], { proof: new RegExp(` ${total} added`) });
        return module.unchanged;
      },
    },
    rows: [
      {
        name: "aws-mixed",
        work: `No-change preview, ${count(total)} aws resources of five types on moto, from a TypeScript program`,
        against: "`tofu plan -refresh=false`",
        sides: ["spandrel", "tofu", "peer"],
        figure: "seconds",
        target: 0.8,
      },
    ],
  };
}
