// A Pulumi project with real providers behind Spandrel, driven by the real CLI through the generated SDKs.
import { appendFileSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { runPulumi } from "../../scripts/inline-pulumi.mjs";
import { folderWith, spandrel } from "./cli.js";
import { NODE_SDK, TEST_ENV } from "./tools.js";

export const pulumi = createRequire(import.meta.url)(NODE_SDK);

const nameIn = (urn) => urn.slice(urn.lastIndexOf("::") + 2);
const isOwn = (type) => !type.startsWith("pulumi:");

/** What a run did or would do to each resource, by its name in the program. */
function summarize({ status, text, events }, outputs) {
  // A refresh knows its result only once it is done.
  const steps = events
    .flatMap(({ resourcePreEvent, resOutputsEvent }) => {
      if (resourcePreEvent) return resourcePreEvent.metadata.op === "refresh" ? [] : [resourcePreEvent.metadata];
      return resOutputsEvent ? [{ ...resOutputsEvent.metadata, done: true }] : [];
    })
    .filter(({ type }) => isOwn(type));
  const started = new Set(steps.filter(({ done }) => !done).map(({ urn }) => urn));
  const own = steps.filter(({ done, urn }) => !done || !started.has(urn));
  const actionOf = (op) => (/replace/.test(op) ? "replace" : op);
  const kinds = (diff) => Object.fromEntries(Object.entries(diff).map(([path, { diffKind }]) => [path, diffKind]));
  return {
    ok: status === 0,
    /** All that the CLI printed. */
    text,
    /** create, same, update, replace, delete, import or read. */
    actions: Object.fromEntries(own.map(({ urn, op }) => [nameIn(urn), actionOf(op)])),
    /** Each step in order, such as "delete-replaced db". */
    steps: own.filter(({ op }) => op !== "same").map(({ urn, op }) => `${op} ${nameIn(urn)}`),
    /** The changed paths of each resource, with kinds such as "update-replace". */
    diffs: Object.fromEntries(
      own.filter((step) => step.detailedDiff).map((step) => [nameIn(step.urn), kinds(step.detailedDiff)]),
    ),
    /** What the program returned, secrets revealed; undefined if any of it is unknown. */
    outputs,
    events,
  };
}

/**
 * `providers` are arguments of `spandrel add`, such as "hashicorp/random 3.9.0" or "spandrel/fixture". `yaml` is
 * appended to spandrel.yaml. A program receives the SDKs by name, and `pulumi`. Call this inside a test.
 */
export async function stackWith({ providers = [], yaml = "", env = {}, files = {}, binary = undefined }) {
  const dir = folderWith({ "Pulumi.yaml": "name: story\nruntime: nodejs\n", ...files });
  const [backend, objects, log] = ["backend", "objects", "fixture.log"].map((name) => join(dir, name));
  for (const folder of [backend, objects, join(dir, "node_modules/@pulumi")]) mkdirSync(folder, { recursive: true });
  symlinkSync(NODE_SDK, join(dir, "node_modules/@pulumi/pulumi"));
  const require = createRequire(join(dir, "index.js"));
  const sdks = new Proxy({}, { get: (_, name) => (name === "pulumi" ? pulumi : require(`./sdks/${String(name)}`)) });
  let callsSeen = 0;

  async function run(args, program, options = {}) {
    let outputs: unknown;
    const inline =
      program &&
      (async () => {
        const returned = await program(sdks);
        const resolved = pulumi.output(returned).apply((value) => {
          outputs = value;
        });
        return { resolved };
      });
    const ran = await stack.pulumi([...args, ...(options.args ?? [])], { ...options, program: inline });
    const result = summarize(ran, outputs);
    if (!result.ok && !options.mayFail) throw new Error(`pulumi ${args[0]} failed:\n${ran.text}`);
    return result;
  }

  const stack = {
    dir,
    /** The folder in which the fixture providers keep their objects. */
    objects,
    env: {
      ...TEST_ENV,
      PULUMI_HOME: join(dir, "home"),
      // The backend does not write its metadata files atomically, so a kill could leave them unreadable.
      PULUMI_BACKEND_URL: `file://${backend}?metadata=skip`,
      FIXTURE_DIR: objects,
      FIXTURE_LOG: log,
      ...env,
    },

    /** Any command of the CLI. */
    pulumi: (args, options = {}) =>
      runPulumi(args, { cwd: dir, binary, ...options, env: { ...stack.env, ...options.env } }),

    /** Any command of Spandrel, which must succeed. Later programs see the SDKs that it leaves. */
    async spandrel(...args) {
      const ran = await spandrel(dir, args, stack.env);
      if (ran.status !== 0) throw new Error(`spandrel ${args.join(" ")} failed:\n${ran.stderr}`);
      for (const path of Object.keys(require.cache)) if (path.startsWith(join(dir, "sdks"))) delete require.cache[path];
      return ran;
    },

    // Each takes `{ args, env, onStart, mayFail }`, and throws on a failure unless `mayFail` is set. A refresh
    // or a destroy with `--run-program` takes a `program` there too.
    up: (program, options) => run(["up", "--yes", "--skip-preview"], program, options),
    preview: (program, options) => run(["preview", "--diff"], program, options),
    refresh: (options) => run(["refresh", "--yes", "--skip-preview"], options?.program, options),
    destroy: (options) => run(["destroy", "--yes", "--skip-preview"], options?.program, options),

    /** The state file, in which secrets are encrypted. */
    stateFile: join(backend, ".pulumi", "stacks", "story", "test.json"),
    stateText: () => readFileSync(stack.stateFile, "utf8"),

    /** The stored resources by name, with their secrets encrypted. */
    resources() {
      const { resources = [] } = JSON.parse(stack.stateText()).checkpoint.latest ?? {};
      return Object.fromEntries(
        resources.filter(({ type }) => isOwn(type)).map((resource) => [nameIn(resource.urn), resource]),
      );
    },

    /** What the fixture providers have logged since this was last called. */
    takeCalls() {
      const calls = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(callsSeen, -1) : [];
      callsSeen += calls.length;
      return calls.map((line) => JSON.parse(line));
    },

    /** Changes an object of a fixture provider behind Pulumi's back. */
    drift(id, attributes) {
      const path = join(objects, `${id}.json`);
      writeFileSync(
        path,
        JSON.stringify({ ...(existsSync(path) && JSON.parse(readFileSync(path, "utf8"))), ...attributes }),
      );
    },
  };

  for (const provider of providers) await stack.spandrel("add", ...provider.split(" "));
  const init = await stack.pulumi(["stack", "init", "test"]);
  if (init.status !== 0) throw new Error(init.text);
  if (yaml) appendFileSync(join(dir, "spandrel.yaml"), `\n${yaml}\n`);
  return stack;
}

/** For a run that is expected to fail. */
export const FAILING = { mayFail: true };
