// moto, a stand-in for AWS, on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { TEST_ENV, toolPath } from "./tools.js";

/** Names that every pinned version of the aws provider knows. */
const SERVICES = [
  "dynamodb",
  "ec2",
  "efs",
  "iam",
  "kms",
  "lambda",
  "s3",
  "s3control",
  "sns",
  "sqs",
  "ssm",
  "sts",
  "cloudwatchlogs",
  "secretsmanager",
];

function addressOf(server): Promise<string> {
  let printed = "";
  return new Promise((resolve, reject) => {
    // It logs every request, so the pipe is read to its end.
    server.stderr.setEncoding("utf8").on("data", (chunk) => {
      printed = (printed + chunk).slice(-4000);
      const [, url] = /Running on (http:\/\/127\.0\.0\.1:\d+)\s/.exec(printed) ?? [];
      if (url) resolve(url);
    });
    server.on("error", reject).on("exit", () => reject(new Error(`moto did not start:\n${printed}`)));
  });
}

/** Starts an empty AWS that lasts until the calling test ends. Give the provider `env`, and `settings` or `hcl`. */
export async function startMoto() {
  const server = spawn(toolPath("moto_server"), ["-H", "127.0.0.1", "-p", "0"], {
    env: TEST_ENV,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(server, "close");
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await closed;
  });
  const url = await addressOf(server);
  return {
    url,
    /** Arguments of `new aws.Provider`. Before aws 4, `s3UsePathStyle` is `s3ForcePathStyle`. */
    settings: {
      region: "us-east-1",
      accessKey: "test",
      secretKey: "test",
      skipCredentialsValidation: true,
      s3UsePathStyle: true,
      endpoints: [Object.fromEntries(SERVICES.map((service) => [service, url]))],
    },
    /** The same as a `provider` block. */
    hcl: `provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  s3_use_path_style           = true
  endpoints {
${SERVICES.map((service) => `    ${service} = "${url}"`).join("\n")}
  }
}
`,
    /** Sends every other service to moto too. The proxy catches old providers, and calls that prefix the host's name. */
    env: {
      AWS_ENDPOINT_URL: url,
      AWS_CONFIG_FILE: "/dev/null",
      AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
      AWS_PROFILE: undefined,
      ...Object.fromEntries(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"].map((name) => [name, url])),
      NO_PROXY: "127.0.0.1/32",
      no_proxy: "127.0.0.1/32",
    },
  };
}
