// Many unchanged resources of a small provider.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DEFAULT_PACK, moduleWith } from "../module.mjs";
import { peerStack } from "../peer.mjs";
import { PLUGIN, stackWith } from "../stack.mjs";
import { count } from "../table.mjs";

const VERSION = "3.9.0";
const IDLE_PLUGIN = fileURLToPath(new URL("../idle-plugin.mjs", import.meta.url));
const each = (statement) => `for (let at = 0; at < size; at++) ${statement};`;

async function filled(stack, size) {
  await stack.up();
  stack.multiply(size);
  return { dir: stack.dir, preview: (options) => stack.unchanged(size + 1, { size, ...options }) };
}

async function randomIds(size) {
  const program = `const random = require("./sdks/random");\n${each('new random.Id("r" + at, { byteLength: 8 })')}`;
  return filled(await stackWith({ provider: ["hashicorp/random", VERSION], program }), size);
}

export function many({ size, peer }) {
  return {
    sides: {
      spandrel: async () => (await randomIds(size)).preview,
      async idle() {
        const { dir, preview } = await randomIds(size);
        const launcher = `#!/bin/sh\nexec "${process.execPath}" "${IDLE_PLUGIN}" ${VERSION}\n`;
        writeFileSync(join(dir, ".spandrel", "plugins", "random", "pulumi-resource-random"), launcher);
        return preview;
      },
      async peer() {
        const program = each(
          'new pulumi.CustomResource("random:index/id:Id", "r" + at, { byteLength: 8 }, {}, false, ref)',
        );
        return (await filled(await peerStack(peer, ["random", VERSION], { program }), size)).preview;
      },
    },
    rows: [
      {
        name: "random",
        work: `No-change preview, ${count(size)} \`random_id\``,
        against: "a plugin that does nothing",
        sides: ["spandrel", "idle", "peer"],
        figure: "seconds",
        target: 1.15,
      },
    ],
  };
}

export function growth({ size }) {
  const watched = (resources) => async () => {
    const { preview } = await randomIds(resources);
    return () => preview({ watch: PLUGIN });
  };
  const row = { against: `at ${count(size)}`, sides: ["large", "small"] };
  const at = `at ${count(10 * size)} resources`;
  return {
    // The engine takes long over the large side, and neither figure depends much on chance.
    runsPerRepeat: 1 / 3,
    sides: { large: watched(10 * size), small: watched(size) },
    rows: [
      { ...row, name: "growth-cpu", work: `The plugin's CPU time ${at}`, figure: "cpu", target: 11 },
      { ...row, name: "growth-memory", work: `The plugin's peak memory ${at}`, figure: "megabytes", target: 2 },
    ],
  };
}

const idsConfig = (size) => ({ resource: { random_id: { many: { count: size, byte_length: 8 } } } });

function plansOf(size, row, include) {
  const planned = async () => {
    const rule = '{ resource: "random_*", change: byte_length, if: new.byte_length > 100, then: deny }';
    const module = moduleWith("random", VERSION, { config: idsConfig(size), rule, include });
    await module.init();
    await module.tofu(["apply", "-auto-approve", "-target=random_id.many[0]"], { proof: /1 added/ });
    module.multiply(size);
    return module;
  };
  return {
    sides: { exec: async () => (await planned()).unchangedThroughExec, tofu: async () => (await planned()).unchanged },
    rows: [
      {
        ...row,
        work: `No-change plan through \`spandrel exec\`, ${count(size)} \`random_id\`, with a rule${include ? " and the default pack" : ""}`,
        against: "the plain plan",
        sides: ["exec", "tofu"],
        figure: "seconds",
      },
    ],
  };
}

export const manyThroughExec = ({ size }) => plansOf(size, { name: "exec-random", target: 1.4 });

// Each run is short, and nearly all of it is starting.
export const fewThroughExec = () => ({
  ...plansOf(5, { name: "exec-five", target: 2 }, DEFAULT_PACK),
  runsPerRepeat: 5,
});

export function gatedApply({ size }) {
  const applying = (how) => async () => {
    // A rule about the object makes `exec` plan and check before it applies.
    const module = moduleWith("random", VERSION, {
      config: idsConfig(size),
      rule: "{ resource: random_id, then: deny }",
    });
    await module.init();
    return () => {
      module.forgetState();
      return module[how](["apply", "-auto-approve", "-no-color"], { proof: new RegExp(` ${size} added`) });
    };
  };
  return {
    sides: { exec: applying("exec"), tofu: applying("tofu") },
    rows: [
      {
        name: "exec-apply",
        work: `Gated apply through \`spandrel exec\` that creates ${count(size)} \`random_id\``,
        against: "the plain apply",
        sides: ["exec", "tofu"],
        figure: "seconds",
        target: 1.6,
      },
    ],
  };
}
