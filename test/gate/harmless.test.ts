// Random programs that no rule objects to, with inputs that differ on each run, end the same gated and plain.
// A step is one `up` of each kind. HARMLESS_SEED and HARMLESS_STEPS set the run.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { diceFor } from "../fidelity/dice.js";
import { gated } from "../support/gate.js";
import { FAILING, pulumi } from "../support/stack.js";
import { currentPulumi, NODE_SDK, toolPath } from "../support/tools.js";
import { DEPOT, depotStack, server } from "../wrap/depot.js";

const SEED = Number(process.env.HARMLESS_SEED ?? 1);
const STEPS = Number(process.env.HARMLESS_STEPS ?? 2);

/** What Pulumi's SDK would make of a dynamic provider's closure. */
const DYNAMIC = `exports.handler = () => {
  const log = (method, name) =>
    require("fs").appendFileSync(process.env.FIXTURE_LOG, JSON.stringify({ method, name }) + "\\n");
  return {
    diff: async (_, old, now) => ({ changes: true, replaces: old.zone === now.zone ? [] : ["zone"] }),
    create: async (outs) => (log("create", outs.name), { id: outs.name + process.hrtime.bigint(), outs }),
    update: async (_, __, outs) => (log("update", outs.name), { outs }),
    delete: async (_, old) => log("delete", old.name),
  };
};`;

/** A change of `zone` replaces, and one of the token is made in place. `yard` is a second copy of depot. */
const HOSTS = {
  bridged: ({ fixture }, name, { token, ...rest }, options) =>
    new fixture.Thing(name, { name, value: token, ...rest }, options),
  wrapped: (_, name, { token, ...rest }, options) => server(name, { note: token, ...rest }, options),
  unwrapped: (_, name, { token, ...rest }, options) =>
    new pulumi.CustomResource("yard:index:Server", name, { note: token, ...rest }, { version: "1.0.0", ...options }),
  dynamic: (_, name, inputs, options) =>
    new pulumi.CustomResource(
      "pulumi-nodejs:dynamic:Resource",
      name,
      { name, ...inputs, __provider: DYNAMIC },
      options,
    ),
};

/** They concern every resource, and object to nothing that these programs do. */
const rulesWith = (keeps) => `max-deletes: 100
rules:
  - { address: "*-vault", then: deny }
  - { address: "*", change: tags.owner, then: forbid }
${keeps ? '  - { address: "*", change: tags.team, then: keep }' : ""}`;

async function open(binary, yaml) {
  const stack = await depotStack({ providers: ["spandrel/fixture"], binary, yaml });
  await stack.spandrel("wrap", "depot");
  const [yard, bin] = [join(stack.dir, "home/plugins/resource-yard-v1.0.0"), join(stack.dir, "bin")];
  const launchers = [
    [yard, "yard", DEPOT],
    [bin, "pulumi-nodejs", join(NODE_SDK, "cmd/dynamic-provider")],
  ];
  for (const [folder, name, program] of launchers) {
    mkdirSync(folder, { recursive: true });
    const text = `#!/bin/sh\nDEPOT_VERSION=1.0.0 exec '${process.execPath}' '${program}' "$@"\n`;
    writeFileSync(join(folder, `pulumi-resource-${name}`), text, { mode: 0o755 });
  }
  stack.env.PATH = [bin, stack.env.PATH].join(delimiter);
  return stack;
}

/** Every host starts with each trait that an update plan could not bear, and has a resource that stays as it is. */
const START = Object.keys(HOSTS).flatMap((host) => [
  { host, name: `${host}-vault`, zone: 0 },
  { host, name: `${host}-base`, zone: 0, hasToken: true, isDeletedFirst: true },
  { host, name: `${host}-child`, zone: 0, hasToken: true, parent: `${host}-base`, link: "zone" },
  { host, name: `${host}-inner`, zone: 0, parent: `${host}-base`, link: "apply" },
  { host, name: `${host}-unset`, zone: 0, parent: `${host}-base`, link: "unset" },
  { host, name: `${host}-fickle`, zone: 0, isFickle: true },
]);

function edited(program, dice, serial) {
  const one = dice.pick(program.filter(({ name }) => !name.endsWith("vault")));
  const change = (fields) => program.map((each) => (each === one ? { ...each, ...fields } : each));
  const added = { host: dice.pick(Object.keys(HOSTS)), name: `new-${serial}`, zone: 0, hasToken: dice.percent(50) };
  return dice.pick([
    () => [...program, { ...added, parent: one.name, link: dice.pick(["zone", "apply", "unset", "same"]) }],
    () => (program.length > START.length / 2 ? program.filter((each) => each !== one) : program),
    () => change({ zone: one.zone + 1 }),
    () => change({ isDeletedFirst: !one.isDeletedFirst }),
    () => change({ hasToken: !one.hasToken }),
    () => change({ isFickle: !one.isFickle }),
  ])();
}

/** `tokens` gains that of each run. */
const inline = (program, tokens) => (sdks) => {
  const token = randomUUID();
  tokens.push(token);
  const made = new Map();
  for (const { host, name, zone, hasToken, isFickle, isDeletedFirst = false, parent, link } of program) {
    const own = `z${zone}${isFickle ? `-${randomUUID()}` : ""}`;
    const declare = (more = {}) => {
      const inputs = { zone: own, token: hasToken ? pulumi.secret(token) : undefined, ...more };
      return HOSTS[host](sdks, name, inputs, { deleteBeforeReplace: isDeletedFirst });
    };
    const id = made.get(parent)?.id;
    const links = {
      zone: () => declare({ zone: id.apply((known) => `${own}-${known}`) }),
      same: () => declare({ zone: id.apply(() => own) }),
      unset: () => declare({ token: id.apply(() => undefined) }),
      apply: () => void id.apply(() => declare()),
    };
    made.set(name, id ? links[link]() : declare());
  }
};

function outcome(stack, { ok }, tokens) {
  const calls = stack.takeCalls().filter(({ method, operation, preview }) => {
    return /^(create|update|delete)$/.test(method ?? operation) && !preview;
  });
  const holdsToken = (call) => JSON.stringify(call).includes(tokens.at(-1));
  const writes = calls.map((call) => [call.method ?? call.operation, call.name ?? call.values.name].join(" "));
  const current = calls.filter((call) => call.method !== "delete" && call.operation !== "delete" && holdsToken(call));
  return { ok, writes: writes.sort(), withNewestToken: current.length, stored: Object.keys(stack.resources()).sort() };
}

test.each([
  ["oldest", () => toolPath("pulumi")],
  ["current", currentPulumi],
])(
  "a harmless program ends the same under the gate: %s Pulumi",
  { timeout: 300_000 + STEPS * 60_000 },
  async (age, of) => {
    const [binary, dice] = [of(), diceFor(`${SEED}/${age}`)];
    // A `keep` puts the fronts into the preview too.
    const keeps = (age === "current") === (SEED % 2 === 1);
    const [ruled, plain] = await Promise.all([open(binary, rulesWith(keeps)), open(binary, "")]);
    let program = START;
    await Promise.all([ruled, plain].map((stack) => stack.up(inline(program, [])).then(stack.takeCalls)));

    for (let step = 0; step < STEPS; step++) {
      if (step === 0) program = program.map((each) => (each.name.endsWith("base") ? { ...each, zone: 1 } : each));
      else for (let count = 0; count < 6; count++) program = edited(program, dice, `${step}-${count}`);
      const args = step % 2 === 1 ? ["--refresh"] : [];
      const lost = dice.pick(program.filter(({ host, name }) => host !== "dynamic" && !name.endsWith("vault"))).name;
      for (const stack of args.length > 0 ? [ruled, plain] : []) {
        const path = join(stack.objects, `${stack.resources()[lost]?.id}.json`);
        if (existsSync(path)) rmSync(path);
      }

      const [tokens, plainTokens] = [[], []];
      const without = await plain.up(inline(program, plainTokens), { args, ...FAILING });
      const ran = await gated(ruled, ["up", "--yes", ...args], inline(program, tokens), { binary });
      const story = `seed ${SEED}, step ${step}\n${JSON.stringify(program)}\n${ran.text}\n${without.text}`;
      const expected = outcome(plain, without, plainTokens);
      expect(outcome(ruled, ran, tokens), story).toEqual(expected);
      expect([expected.ok, expected.writes.length > 0, ran.stderr], story).toEqual([true, true, ""]);
      for (const token of tokens) expect(ran.text, story).not.toContain(token);
    }
  },
);
