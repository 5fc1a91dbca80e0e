import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startMockLambda } from "../cases/destroy-action/mock-lambda.mjs";
import { FAILING, stackWith } from "../support/stack.js";

const rule = (name, action) => `
  - resource: aws_lambda_invocation
    change: qualifier
    if: old.function_name == "${name}"
    then: ${action}
    because: The reason to ${action}.`;

test("the calls that reach Lambda with no rule, and under deny, keep and forget", async () => {
  const lambda = await startMockLambda();
  onTestFinished(lambda.close);
  const stack = await stackWith({
    providers: ["hashicorp/aws 6.46.0 --only aws_lambda_invocation"],
    yaml: `rules:${rule("denied", "deny")}${rule("kept", "keep")}${rule("forgotten", "forget")}`,
  });
  const camel = (key) => key.replaceAll(/_(.)/g, (_, letter) => letter.toUpperCase());
  const settings = Object.fromEntries(Object.entries(lambda.providerConfig).map(([key, value]) => [camel(key), value]));
  const program =
    (edits) =>
    ({ aws }) => {
      const provider = new aws.Provider("aws", settings);
      for (const name of ["plain", "denied", "kept", "forgotten"]) {
        const args = { functionName: name, qualifier: "1", input: "{}", lifecycleScope: "CRUD", ...edits[name] };
        new aws.LambdaInvocation(name, args, { provider });
      }
    };
  /** Resources run side by side, so only the calls of one have an order. */
  const calls = () => {
    const all = lambda.takeCalls();
    return ["plain", "denied", "kept", "forgotten", "renamed"].flatMap((name) =>
      all.filter((call) => call.includes(name)),
    );
  };
  const second = { qualifier: "2" };

  await stack.up(program({}));
  expect(calls()).toEqual(["create plain@1", "create denied@1", "create kept@1", "create forgotten@1"]);

  const denied = await stack.up(program({ denied: second }), FAILING);
  const line = readFileSync(join(stack.dir, "spandrel.yaml"), "utf8").split("\n").indexOf("rules:") + 2;
  expect([denied.ok, calls()]).toEqual([false, []]);
  expect(denied.text).toContain(
    `the change to \`qualifier\` would replace the resource, which the rule at spandrel.yaml:${line} denies. ` +
      '`qualifier` goes from "1" to "2". Because: The reason to deny.',
  );

  const bumped = { plain: second, kept: second, forgotten: second };
  const bump = await stack.up(program(bumped));
  expect(bump.actions).toEqual({ plain: "replace", denied: "same", kept: "update", forgotten: "update" });
  expect(calls()).toEqual(["delete plain@1", "create plain@2", "create forgotten@2"]);

  expect([(await stack.up(program(bumped))).steps, calls()]).toEqual([[], []]);

  await stack.up(program({ ...bumped, kept: { ...second, functionName: "renamed" } }));
  expect(calls()).toEqual(["delete kept@2", "create renamed@2"]);

  await stack.destroy();
  expect(calls()).toEqual(["delete plain@2", "delete denied@1", "delete forgotten@2", "delete renamed@2"]);
});
