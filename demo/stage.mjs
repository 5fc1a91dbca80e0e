// What the scenes share: scratch projects, the real command-line programs, and the narration.
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { runPulumi } from "../scripts/inline-pulumi.mjs";
import { CLI, ROOT, TEST_ENV } from "../scripts/tools/locations.mjs";

const COLOURED = process.stdout.isTTY && !process.env.NO_COLOR;
const paint = (code, text) => (COLOURED ? `\x1b[${code}m${text}\x1b[0m` : text);
const ACTION_COLUMNS = 44;

export const heading = (text) => console.log(`\n${paint(1, text)}`);

/** One line of the story: what the user does, and what came of it. Take `outcome` from the run itself. */
export const tell = (action, outcome) => console.log(`  ${action.padEnd(ACTION_COLUMNS)} ${paint(36, outcome)}`);

/** Shows what a program printed, from the first match of `pattern`. It ends the demo if there is none. */
export function quote(text, pattern) {
  const found = pattern.exec(text);
  if (!found) throw new Error(`expected ${pattern} in:\n${text}`);
  console.log(`      ${paint(2, found[0].trim().replaceAll(/\s+/g, " "))}`);
}

/** A folder with these files, removed when the demo ends. */
export function scratchFolder(files) {
  const dir = mkdtempSync(join(tmpdir(), "spandrel-demo-"));
  process.once("exit", () => rmSync(dir, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

/** Runs a program, and resolves with `{ ok, text }`. */
export async function runProgram(cwd, program, args, env = {}) {
  const options = { cwd, env: { ...TEST_ENV, NO_COLOR: "1", ...env } };
  const { code, stdout, stderr } = await promisify(execFile)(program, args, options).catch((e) => e);
  return { ok: code === undefined, text: stdout + stderr };
}

export const spandrel = (cwd, args, env) => runProgram(cwd, process.execPath, [CLI, ...args], env);

/** Ends the demo unless a run succeeded. */
export function succeeded(run) {
  if (!run.ok) throw new Error(run.text);
  return run;
}

const VERBS = { "create-replacement": "create", "delete-replaced": "delete" };

/** What a run did, in order, such as "delete server, create server". */
function stepsOf(events) {
  const steps = events
    .flatMap(({ resOutputsEvent }) => resOutputsEvent?.metadata ?? [])
    .filter(({ type, op }) => !type.startsWith("pulumi:") && op !== "same" && op !== "replace")
    .map(({ op, urn }) => `${VERBS[op] ?? op} ${urn.split("::").at(-1)}`);
  return steps.join(", ") || "no change";
}

/**
 * A Pulumi stack on a local backend. `providers` are arguments of `spandrel add`, and a program receives their SDKs
 * by name. Each run resolves with `{ ok, text, steps }`.
 */
export async function pulumiStack(providers, moreEnv = {}) {
  const dir = scratchFolder({ "Pulumi.yaml": "name: demo\nruntime: nodejs\n" });
  mkdirSync(join(dir, "backend"));
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  const env = { ...TEST_ENV, PULUMI_HOME: join(dir, "home"), PULUMI_BACKEND_URL: `file://${dir}/backend`, ...moreEnv };
  const require = createRequire(join(dir, "index.js"));
  const sdks = new Proxy({}, { get: (_, name) => require(`./sdks/${String(name)}`) });

  async function pulumi(args, program) {
    const inline = program && (async () => void (await program(sdks)));
    const { status, text, events } = await runPulumi(args, { cwd: dir, env, program: inline });
    return { ok: status === 0, text, steps: stepsOf(events) };
  }

  async function spandrelHere(...args) {
    const run = succeeded(await spandrel(dir, args));
    // The next program must see the SDKs that this command left.
    for (const path of Object.keys(require.cache)) if (path.startsWith(join(dir, "sdks"))) delete require.cache[path];
    return run;
  }

  for (const provider of providers) await spandrelHere("add", ...provider.split(" "));
  succeeded(await pulumi(["stack", "init", "demo"]));
  return {
    dir,
    pulumi,
    spandrel: spandrelHere,
    preview: (program) => pulumi(["preview", "--diff"], program),
    up: (program) => pulumi(["up", "--yes", "--skip-preview"], program),
    destroy: () => pulumi(["destroy", "--yes", "--skip-preview"]),
  };
}
