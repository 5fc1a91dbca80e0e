// One unchanged resource of the largest provider.
import { startMockLambda } from "../../test/cases/destroy-action/mock-lambda.mjs";
import { moduleWith } from "../module.mjs";
import { peerStack } from "../peer.mjs";
import { stackWith } from "../stack.mjs";

const VERSION = "6.46.0";
const INPUTS = { function_name: "greet", input: "{}", lifecycle_scope: "CRUD" };
const RULE = "{ resource: aws_lambda_invocation, change: qualifier, then: deny }";
/** The stack and the resource. */
const STORED = 2;

const camelCased = (object) =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key.replace(/_(.)/g, (_, c) => c.toUpperCase()), value]),
  );

async function lambdaMock() {
  const { providerConfig, close } = await startMockLambda();
  // As the proxy too, so that no call can leave this machine.
  const [{ lambda: url }] = providerConfig.endpoints;
  return { settings: providerConfig, env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" }, close };
}

async function appliedModule({ settings, env }) {
  const config = { provider: { aws: settings }, resource: { aws_lambda_invocation: { one: INPUTS } } };
  const module = moduleWith("aws", VERSION, { config, rule: RULE, env });
  await module.init();
  await module.tofu(["apply", "-auto-approve"], { proof: /1 added/ });
  return module;
}

async function previewOf(stack) {
  await stack.up();
  // The engine and the program are left out: only their plugin and its provider match.
  return () => stack.unchanged(STORED, { watch: /pulumi-plugin\.js|terraform-provider/ });
}

export function aws({ peer }) {
  let starting;
  let applying;
  const mock = () => (starting ??= lambdaMock());
  const module = () => (applying ??= mock().then(appliedModule));
  const inputs = JSON.stringify(camelCased(INPUTS));
  const surroundings = async (...namespaces) => {
    const { settings, env } = await mock();
    const entries = Object.entries(camelCased(settings));
    const config = namespaces.flatMap((name) => entries.map(([key, value]) => [`${name}:${key}`, value]));
    return { config: Object.fromEntries(config), env };
  };

  return {
    close: async () => (await starting)?.close(),
    sides: {
      async spandrel() {
        const program = `new (require("./sdks/aws").LambdaInvocation)("one", ${inputs});`;
        return previewOf(
          await stackWith({ provider: ["hashicorp/aws", VERSION], program, ...(await surroundings("aws")) }),
        );
      },
      async peer() {
        const program = `new pulumi.CustomResource("aws:index/lambdaInvocation:LambdaInvocation", "one", ${inputs}, {}, false, ref);`;
        // Versions of the CLI differ in which name holds the settings.
        return previewOf(
          await peerStack(peer, ["aws", VERSION], { program, ...(await surroundings("aws", "terraform-provider")) }),
        );
      },
      async tofu() {
        const { unchanged } = await module();
        return () => unchanged({ watch: /^/ });
      },
      async exec() {
        const { unchangedThroughExec } = await module();
        // The first run fills the caches.
        await unchangedThroughExec();
        return unchangedThroughExec;
      },
    },
    rows: [
      {
        name: "aws",
        work: `No-change preview, one aws ${VERSION} resource, whole SDK installed`,
        against: "`tofu plan -refresh=false`",
        sides: ["spandrel", "tofu", "peer"],
        figure: "seconds",
        target: 0.4,
      },
      {
        name: "aws-memory",
        work: "Peak memory of plugin and provider in that preview",
        against: "OpenTofu and its provider",
        sides: ["spandrel", "tofu", "peer"],
        figure: "megabytes",
        target: 0.75,
      },
      {
        name: "exec-aws",
        work: "That plan through `spandrel exec`, with a rule",
        against: "the plain plan",
        sides: ["exec", "tofu"],
        figure: "seconds",
        target: 1.25,
      },
    ],
  };
}
