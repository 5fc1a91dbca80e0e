// A run that renames a resource by an alias. Every rule is held against both of its names.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { FAILING } from "../support/stack.js";
import { HOSTS } from "./pulumi-hosts.js";

/** Each gets a `2` after its name. All but `prod` change their zone, and `undiffed` its provider too. */
const NAMES = ["denied", "prod", "from_forget", "into_forget", "undiffed"];

const rulesFor = (type) => `
rules:
  - { resource: ${type}, address: denied, change: zone, then: deny }
  - { resource: ${type}, address: from_forget, change: zone, then: forget }
  - { resource: ${type}, if: old.tags.side == "undiffed", change: zone, then: deny }
  - { address: into_forget2, then: forget }
  - { address: prod2, then: allow }
  - { resource: ${type}, if: old.tags.side == "prod", then: deny }
`;

test.each(Object.keys(HOSTS))("%s: an alias gets round no rule", async (host) => {
  const { open, type, declare, provider, takeWrites } = HOSTS[host];
  const stack = await open();
  const programOf = (moved) => (sdks) => {
    for (const name of NAMES) {
      const inputs = { name, zone: "a", tags: { side: name } };
      const options = { aliases: [{ name }], deleteBeforeReplace: false };
      if (!moved.includes(name)) declare(sdks, name, inputs);
      else if (name === "undiffed")
        declare(sdks, `${name}2`, { ...inputs, zone: "b" }, { ...options, provider: provider(sdks, "other") });
      else declare(sdks, `${name}2`, { ...inputs, zone: name === "prod" ? "a" : "b" }, options);
    }
  };
  await stack.up(programOf([]));
  appendFileSync(join(stack.dir, "spandrel.yaml"), rulesFor(type));
  const state = stack.stateText();
  takeWrites(stack);

  async function outcomeOf(run) {
    writeFileSync(stack.stateFile, state);
    const { ok, text } = await run();
    return [ok, /\w+ (denied )?by a rule/.exec(text)?.[0], takeWrites(stack).map(([operation]) => operation)];
  }
  const plain = (moved) => outcomeOf(() => stack.up(programOf([moved]), FAILING));
  expect.soft(await plain("denied")).toEqual([false, "Replacement denied by a rule", []]);
  expect.soft(await plain("prod")).toEqual([false, "Move denied by a rule", []]);
  // A current Pulumi asks for a diff across providers, so there the refusal comes before the create.
  const created = process.env.TEST_PULUMI ? [] : ["create"];
  expect.soft(await plain("undiffed")).toEqual([false, "Replacement denied by a rule", created]);
  expect
    .soft(await outcomeOf(() => gated(stack, ["up", "--yes"], programOf(["from_forget", "into_forget"]))))
    .toEqual([true, "Forgotten by a rule", ["create", "create"]]);
});
