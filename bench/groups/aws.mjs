// One unchanged resource of the largest provider.
import { startMockLambda } from "../../test/cases/destroy-action/mock-lambda.mjs";
import { moduleWith } from "../module.mjs";
import { peerStack } from "../peer.mjs";
import { stackWith } from "../stack.mjs";

const VERSION = "6.46.0";
const INPUTS = { function_name: "greet", input: "{}", lifecycle_scope: "CRUD" };
const RULE = "{ resource: aws_lambda_invocation, change: qualifier, then: deny }";
/** The stack, the provider and the resource. */
const STORED = 3;

const camelCased = (object) =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key.replace(/_(.)/g, (_, c) => c.toUpperCase()), value]),
  );

/** Only the create calls AWS, so a later call would fail. */
async function created(create) {
  const lambda = await startMockLambda();
  return create(lambda.providerConfig).finally(lambda.close);
}

export function aws({ peer }) {
  let applying;
  const module = () =>
    (applying ??= created(async (settings) => {
      const config = { provider: { aws: settings }, resource: { aws_lambda_invocation: { one: INPUTS } } };
      const made = moduleWith("aws", VERSION, config, RULE);
      await made.init();
      await made.tofu(["apply", "-auto-approve"], { proof: /1 added/ });
      return made;
    }));
  const previewOf = (makeStack) =>
    created(async (settings) => {
      const stack = await makeStack(camelCased(settings), JSON.stringify(camelCased(INPUTS)));
      await stack.up();
      // The engine and the program are left out: only their plugin and its provider match.
      return () => stack.unchanged(STORED, { watch: /pulumi-plugin\.js|terraform-provider/ });
    });

  return {
    sides: {
      spandrel: () =>
        previewOf((settings, inputs) =>
          stackWith({
            provider: ["hashicorp/aws", VERSION],
            program: `const aws = require("./sdks/aws");
const provider = new aws.Provider("mock", ${JSON.stringify(settings)});
new aws.LambdaInvocation("one", ${inputs}, { provider });`,
          }),
        ),
      peer: () =>
        previewOf((settings, inputs) => {
          const asText = Object.entries(settings).map(([key, value]) => [
            key,
            typeof value === "string" ? value : JSON.stringify(value),
          ]);
          return peerStack(
            peer,
            ["aws", VERSION],
            `const provider = new pulumi.ProviderResource("aws", "mock", ${JSON.stringify(Object.fromEntries(asText))}, {}, false, ref);
new pulumi.CustomResource("aws:index/lambdaInvocation:LambdaInvocation", "one", ${inputs}, { provider }, false, ref);`,
          );
        }),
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
