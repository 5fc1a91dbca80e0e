import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { startMockLambda } from "../../test/cases/destroy-action/mock-lambda.mjs";
import { pulumiStack, quote, succeeded, tell } from "../stage.mjs";

export const title = "Keep what the provider would replace (Pulumi, aws 6.46.0)";

const RULE = `
rules:
  - resource: aws_lambda_invocation
    change: qualifier
    then: keep
    because: Only the version moved.
`;

const camelCase = (key) => key.replaceAll(/_(.)/g, (_, letter) => letter.toUpperCase());

export async function play() {
  const lambda = await startMockLambda();
  const settings = Object.entries(lambda.providerConfig).map(([key, value]) => [camelCase(key), value]);
  const program =
    (qualifier) =>
    ({ aws }) => {
      const provider = new aws.Provider("aws", Object.fromEntries(settings));
      const args = { functionName: "cleanup", qualifier, input: "{}", lifecycleScope: "CRUD" };
      new aws.LambdaInvocation("cleanup", args, { provider });
    };
  const report = (action, run) => {
    succeeded(run);
    tell(action, `Lambda gets: ${lambda.takeCalls().join(", ") || "nothing"}`);
    return run;
  };

  try {
    const stack = await pulumiStack(["hashicorp/aws 6.46.0 --only aws_lambda_invocation"]);
    report("Create an action that also runs on destroy", await stack.up(program("1")));
    report("Bump its version", await stack.up(program("2")));

    appendFileSync(join(stack.dir, "spandrel.yaml"), RULE);
    const kept = report("Bump it again, with a keep rule", await stack.up(program("3")));
    quote(kept.text, /the rule at .*? sent for it\./);
    report("Destroy", await stack.destroy());
  } finally {
    lambda.close();
  }
}
