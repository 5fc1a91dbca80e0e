// A create overwrites a file, so wherever the engine creates first, its delete would take the new file too.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";

const contentOf = ({ dir }, name) => (existsSync(join(dir, name)) ? readFileSync(join(dir, name), "utf8") : undefined);

test.each([
  ["the oldest", () => undefined],
  ["the current", currentPulumi],
])("on %s Pulumi, no way of creating first loses the new object", async (_, binary) => {
  const yaml = `rules:
  - { resource: local_file, change: content, if: old.filename == "ruled", then: replace, order: create-first }`;
  const stack = await stackWith({ providers: ["hashicorp/local 2.9.0"], yaml, binary: binary() });
  const names = ["replaced", "option", "ruled", "moved", "movedAsItIs", "renamed", "renamedAsItIs", "permission"];
  const program =
    (edition) =>
    ({ local }) => {
      const file = (name, filename, args, options) =>
        new local.File(name, { filename, content: edition, ...args }, options);
      const provider = edition === "old" ? new local.Provider("first") : new local.Provider("second");
      const createFirst = { deleteBeforeReplace: false };
      file("replaced", "replaced");
      file("option", "option", {}, createFirst);
      file("ruled", "ruled");
      file("moved", "moved", {}, { provider });
      file("movedAsItIs", "movedAsItIs", { content: "new" }, { provider });
      file(`renamed-${edition}`, "renamed");
      file(`renamedAsItIs-${edition}`, "renamedAsItIs", { content: "new" });
      // The ID stays, and the provider reads the new file as the old one.
      const filePermission = edition === "old" ? "0644" : "0600";
      file("permission", "permission", { content: "new", filePermission }, createFirst);
      file("elsewhere", `elsewhere-${edition}`, { content: "new" }, createFirst);
    };
  await stack.up(program("old"));
  const { text } = await stack.up(program("new"), { args: ["--replace", stack.resources().replaced.urn] });

  expect(names.filter((name) => contentOf(stack, name) !== "new")).toEqual([]);
  expect(["elsewhere-old", "elsewhere-new"].map((name) => contentOf(stack, name))).toEqual([undefined, "new"]);
  expect(text).toContain("so it was created again");
});

test("a delete that is left for a later run, and for another provider's process, keeps the rules and the new object", async () => {
  const yaml = "rules:\n  - { resource: local_file, change: file_permission, then: deny }";
  const stack = await stackWith({ providers: ["hashicorp/local 2.9.0"], yaml });
  const program =
    (provider, filePermission) =>
    ({ local }) =>
      void new local.File(
        "it",
        { filename: "it", content: "x", filePermission },
        { provider: new local.Provider(provider) },
      );
  await stack.up(program("first", "0644"));

  for (const run of [1, 2]) {
    const { ok, text } = await stack.up(program("second", "0600"), FAILING);
    expect([run, ok, text]).toEqual([run, false, expect.stringContaining('goes from "0644" to "0600"')]);
  }
  appendFileSync(join(stack.dir, "spandrel.yaml"), "max-deletes: 5\n");
  const { text } = await stack.up(program("second", "0600"), { env: { SPANDREL_ALLOW: "it" } });
  expect(contentOf(stack, "it")).toBe("x");
  expect(text).toMatch(/warning: .*`max-deletes` is not enforced/);
});
