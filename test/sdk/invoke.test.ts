import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";

test("data sources and functions answer in both forms, and the output form keeps secrets", async () => {
  const stack = await stackWith({
    providers: ["hashicorp/local", "spandrel/fixture"],
    files: { "key.txt": "hunter2" },
  });
  const filename = `${stack.dir}/key.txt`;

  const { outputs } = await stack.up(async ({ pulumi, local, fixture }) => {
    const lifted = {
      open: local.getFileOutput({ filename }).content,
      sensitive: local.getSensitiveFileOutput({ filename }).content,
      secretArgument: local.getFileOutput({ filename: pulumi.secret(filename) }).content,
      joined: fixture.joinOutput("-", ["a", pulumi.secret("b")]),
    };
    const secrets = [];
    for (const [name, output] of Object.entries(lifted)) if (await pulumi.isSecret(output)) secrets.push(name);
    const promised = (await local.getSensitiveFile({ filename })).content;
    return { ...lifted, secrets, promised, sum: await fixture.add("9007199254740992", 1) };
  });

  expect(outputs).toEqual({
    open: "hunter2",
    sensitive: "hunter2",
    secretArgument: "hunter2",
    joined: "a-b",
    secrets: ["sensitive", "secretArgument", "joined"],
    promised: "hunter2",
    sum: "9007199254740993",
  });
  expect(stack.stateText()).not.toContain("hunter2");
});
