// Runs that no rule objects to, taken plain and through `exec`, with random edits, flags, wrappers and signals.
// HARMLESS_SEED sets the seed, and HARMLESS_RUNS the number of such pairs for each engine.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diceFor } from "../fidelity/dice.js";
import { folderWith } from "../support/cli.js";
import { EXEC, startJob } from "../support/shell.js";
import { ENGINES, INIT, moduleWith, ok, requiring, SLOWLY } from "../support/terraform.js";
import { scratchDir } from "../support/tools.js";
import { blockOf } from "./engines.js";
import { editor } from "./programs.js";

const SEED = Number(process.env.HARMLESS_SEED ?? 1);
const RUNS = Number(process.env.HARMLESS_RUNS ?? 8);

/** None ever fires. Between them they use the proxy alone, the gate alone, and both. */
const RULES = [
  'rules: [{ resource: fixture_thing, change: "*", if: old.id == "never", then: deny }]',
  'rules: [{ resource: fixture_thing, if: old.id == "never", then: deny }]',
  'max-deletes: 100\nrules: [{ resource: fixture_thing, change: zone, if: new.zone == "never", then: keep }]',
  "max-deletes: 100",
];

const HEAD = `${requiring("fixture")}variable "my-note" { default = "none" }\noutput "note" { value = var.my-note }\n`;

/** Each gives the words that run an engine. Those with `isExec` leave no process of their own in between. */
const WRAPPERS = [
  { isExec: true, around: (words) => words },
  { isExec: true, around: (words) => words },
  { isExec: true, around: (words) => ["env", "WRAPPED=1", ...words] },
  { isExec: true, around: (words) => ["bash", "-c", 'cd .. && exec "$0" -chdir="$OLDPWD" "$@"', ...words] },
  { isExec: false, around: (words) => ["bash", "-c", '"$@"; exit $(($? * 3))', "bash", ...words] },
];

const COMMON_FLAGS = [
  ["-no-color"],
  ["-lock=false"],
  ["-lock-timeout", "5s"],
  ["--parallelism=2"],
  ["-compact-warnings"],
  ["-input=false"],
];

/** Each gives options of the plan step, or a variable. */
const planningOptions = (dice, address) => [
  {},
  {},
  { flags: [`-replace=${address}`] },
  { flags: ["-target", address] },
  { flags: ["-refresh=false"] },
  { flags: ["-refresh-only"] },
  { flags: ["-destroy"] },
  { flags: ["-var", `my-note=it's "${dice.below(100)}"`] },
  { flags: ["-var-file=/dev/fd/7"] },
  { flags: ["-var-file=/dev/fd/9"] },
  { flags: ["-var", "undeclared=1"] },
  { flags: ["-no-such-option=1"] },
  { env: { "TF_VAR_my-note": `note ${dice.below(100)}` } },
  { env: { TF_CLI_ARGS_apply: "-refresh=false -var my-note=inherited" } },
];

/** Descriptor 7 is a pipe, and 9 a file. */
const WITH_DESCRIPTORS = ["bash", "-c", `exec "$@" 7< <(echo 'my-note = "piped"') 9<notes.tfvars`, "bash"];

function quietRun(dice, address) {
  const { flags = [], env = {} } = dice.pick(planningOptions(dice, address));
  const common = dice.some(COMMON_FLAGS, dice.below(3)).flat();
  const asked = common.filter((flag) => flag !== "-input=false");
  const commands = dice.pick([
    [["apply", "-auto-approve", ...common, ...flags]],
    [["apply", ...flags, ...common, "-auto-approve", "-json"]],
    [["apply", ...asked, ...flags]],
    [["apply", ...asked, ...flags]],
    [
      ["plan", "-out=saved", ...common, ...flags],
      ["apply", ...common, "saved"],
    ],
    dice.pick([
      [["plan", "-detailed-exitcode", ...common, ...flags]],
      [["destroy", "-auto-approve", ...common]],
      [["refresh", ...common]],
    ]),
  ]);
  return { commands, env, answer: dice.pick(["yes\n", "yes\n", "yes\n", "no\n", ""]) };
}

/** The signal comes while one new object is being created. A hang-up is ignored, and the create then goes on. */
function signalledRun(dice, wrapper, turn) {
  const signals = [
    { signal: "SIGHUP", toGroup: true },
    { signal: "SIGINT", toGroup: true },
    { signal: "SIGHUP", toGroup: false },
    { signal: "SIGTERM", toGroup: false },
    { signal: "SIGINT", toGroup: false },
  ].filter(({ toGroup }) => toGroup || wrapper.isExec);
  const chosen = turn === 0 ? signals[0] : dice.pick(signals);
  const APPLY = ["apply", "-auto-approve"];
  const extra = (body) => `resource "fixture_thing" "extra" {\n name = "extra${turn}"\n${body}}\n`;
  if (chosen.signal === "SIGHUP")
    return { ...chosen, extra: extra(""), commands: [APPLY], before: ["nohup"], env: { FIXTURE_PAUSE: "create" } };
  // What an interrupt leaves of other changes depends on timing, so they are applied first.
  return {
    ...chosen,
    extra: `variable "slow" { default = 0 }\n${extra(' count = var.slow\n fault = "slow"\n sleep_seconds = 600\n')}`,
    commands: [APPLY, [...APPLY, "-var=slow=1"]],
  };
}

async function side(engine, prefix) {
  const TMPDIR = scratchDir();
  const files = { "main.tf": HEAD, "notes.tfvars": 'my-note = "filed"' };
  const module = moduleWith(engine, files, { TMPDIR });
  ok(await module.plain(INIT));
  const has = (name) => existsSync(join(module.dir, name));
  const textOf = (name) => (has(name) ? module.read(name) : "");

  return async ({ program, rules, wrapper, commands, env, answer = "", before = [], extra = "", signal, toGroup }) => {
    module.write("main.tf", HEAD + program.map((each) => blockOf(each, program)).join("") + extra);
    module.write("spandrel.yaml", rules);
    rmSync(join(module.dir, "saved"), { force: true });
    // The provider can pause only where it keeps its objects in a folder. It finds none there, so all are made again.
    const paused = signal === "SIGHUP" ? { FIXTURE_DIR: folderWith({ pause: "" }) } : {};
    let stateBefore = "";
    const [statuses, texts] = [[], []];
    for (const args of commands) {
      stateBefore = textOf("terraform.tfstate");
      const logged = textOf("fixture.log").length;
      const words = [...WITH_DESCRIPTORS, ...before, ...prefix, ...wrapper.around([engine, ...args])];
      const { child, output, ended } = startJob(module.dir, words, { ...module.env, ...env, ...paused });
      child.stdin.end(answer);
      if (signal && args === commands.at(-1)) {
        const isDue = () => textOf("fixture.log").includes('"create"', logged) || child.exitCode !== null;
        await expect.poll(isDue, SLOWLY).toBe(true);
        expect(child.exitCode, output.text).toBe(null);
        process.kill(toGroup ? -child.pid : child.pid, signal);
        if (paused.FIXTURE_DIR) rmSync(join(paused.FIXTURE_DIR, "pause"));
      }
      statuses.push(await ended);
      texts.push(output.text);
      if (statuses.at(-1) !== 0) break;
    }
    const { resources, outputs } = JSON.parse(textOf("terraform.tfstate") || "{}");
    // The slow object would hold up the next delete.
    if (extra.includes("slow")) module.write("terraform.tfstate", stateBefore);
    const calls = module.takeLog().map(({ operation, values }) => JSON.stringify([operation, values]));
    const left = [
      ...readdirSync(TMPDIR).filter((name) => name.startsWith("spandrel-")),
      has(".terraform.tfstate.lock.info"),
    ];
    return { text: texts.join("\n"), outcome: { statuses, resources, outputs, calls: calls.sort(), left } };
  };
}

test.each(ENGINES)(
  "a harmless run ends as it does without Spandrel: %s",
  { timeout: 300_000 + RUNS * 30_000 },
  async (engine) => {
    const dice = diceFor(`${SEED}/${engine}`);
    const edit = editor(dice);
    const [plain, guarded] = await Promise.all([side(engine, []), side(engine, EXEC)]);
    const tally = { runs: 0, signalled: 0, failed: 0, calls: 0 };
    let program = [];
    for (let turn = 0; turn < RUNS; turn++) {
      do program = edit(edit(edit(program)));
      while (program.length === 0);
      const wrapper = dice.pick(WRAPPERS);
      const address = `fixture_thing.${dice.pick(program).label}`;
      const how = turn % 4 === 0 ? signalledRun(dice, wrapper, turn) : quietRun(dice, address);
      const run = { ...how, program, wrapper, rules: dice.pick(RULES) };
      const [expected, actual] = await Promise.all([plain(run), guarded(run)]);
      const story = `seed ${SEED}, run ${turn}: ${wrapper.around([engine])} ${JSON.stringify({ ...how, rules: run.rules })}`;
      expect(actual.outcome, `${story}\n${expected.text}\n${actual.text}`).toEqual(expected.outcome);
      tally.runs++;
      tally.signalled += Number(Boolean(how.signal));
      tally.failed += Number(expected.outcome.statuses.at(-1) !== 0);
      tally.calls += expected.outcome.calls.length;
    }
    console.log(`${engine}: ${JSON.stringify(tally)}`);
    expect(tally.calls).toBeGreaterThan(0);
  },
);
