// A run that renames a resource by an alias. Every rule is held against both of its names.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { FAILING } from "../support/stack.js";
import { HOSTS } from "./pulumi-hosts.js";

/** By the stored name: the new name, and the zone that it has then. */
const MOVES = { denied: ["denied2", "b"], prod: ["dev", "a"], forgotten: ["forgotten2", "b"] };

const rulesFor = (type) => `
rules:
  - { resource: ${type}, address: denied, change: zone, then: deny }
  - { resource: ${type}, address: forgotten, change: zone, then: forget }
  - { address: dev, then: allow }
  - { resource: ${type}, if: old.tags.side == "prod", then: deny }
`;

test.each(Object.keys(HOSTS))(
  "%s: an alias takes no change out of a rule, and no object into an allow",
  async (host) => {
    const { open, type, declare, takeWrites } = HOSTS[host];
    const stack = await open();
    const programOf = (moved?) => (sdks) => {
      for (const [name, [to, zone]] of Object.entries(MOVES)) {
        const inputs = { name, zone: "a", tags: { side: name } };
        if (name === moved) declare(sdks, to, { ...inputs, zone }, { aliases: [{ name }] });
        else declare(sdks, name, inputs);
      }
    };
    await stack.up(programOf());
    appendFileSync(join(stack.dir, "spandrel.yaml"), rulesFor(type));
    const state = stack.stateText();
    takeWrites(stack);

    async function outcomeOf(run) {
      writeFileSync(stack.stateFile, state);
      const { ok, text } = await run();
      return [ok, /\w+ (denied )?by a rule/.exec(text)?.[0], takeWrites(stack).map(([operation]) => operation)];
    }
    const plain = (moved) => outcomeOf(() => stack.up(programOf(moved), FAILING));
    expect.soft(await plain("denied")).toEqual([false, "Replacement denied by a rule", []]);
    expect.soft(await plain("prod")).toEqual([false, "Move denied by a rule", []]);
    expect
      .soft(await outcomeOf(() => gated(stack, ["up", "--yes"], programOf("forgotten"))))
      .toEqual([true, "Forgotten by a rule", ["create"]]);
  },
);
