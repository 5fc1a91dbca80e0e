// Programs that use the Automation API, under `spandrel exec`. An inline one runs in a temporary project of the API's.
import { copyFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { gated } from "../support/gate.js";
import { currentPulumi, ROOT, toolPath } from "../support/tools.js";
import { depotStack, server } from "../wrap/depot.js";

const DRIVERS = join(ROOT, "test/fixtures/automation");
const node = (sdk) => [process.execPath, join(DRIVERS, "deploy.cjs"), join(ROOT, "node_modules", sdk)];
const python = () => [toolPath("python"), "-B", join(DRIVERS, "deploy.py")];

async function deployed(binary) {
  const files = {
    "Pulumi.yaml": "name: story\nruntime: python\n",
    "__main__.py": "import deploy\n\ndeploy.program()\n",
  };
  const stack = await depotStack({ binary, files, env: { PULUMI_PYTHON_CMD: toolPath("python") } });
  copyFileSync(join(DRIVERS, "deploy.py"), join(stack.dir, "deploy.py"));
  await stack.up(() => ["vault", "spare"].map((name) => server(name, {})).length);
  stack.rules("  - { address: vault, then: deny }");
  stack.writes();
  const env = { PATH: [dirname(binary), stack.env.PATH].join(delimiter), PULUMI_ROOT: dirname(dirname(binary)) };
  async function up([program, ...args], ...more) {
    const ran = await gated(stack, [...args, ...more], undefined, { binary: program, env });
    expect(ran.status, ran.text).toBe(0);
    return { ...JSON.parse(ran.stdout), writes: stack.writes() };
  }
  return up;
}

const DENIED = {
  error: expect.stringMatching(/--allow \S*vault/),
  errors: [expect.stringMatching(/the rules deny this run.*vault/s)],
  done: [],
  isEnded: true,
  writes: [],
};

const PASSED = {
  error: null,
  errors: [],
  done: expect.arrayContaining(["delete"]),
  isEnded: true,
  writes: ["delete spare"],
};

test("Node.js, with the events by gRPC: a denial is an event and an error, and a harmless run has Pulumi's events", async () => {
  const up = await deployed(currentPulumi());
  expect(await up(node("pulumi-current"), "inline", "spare")).toEqual(DENIED);
  expect(await up(node("pulumi-current"), "inline", "vault")).toEqual(PASSED);
});

test("Node.js, with the events in a file: a local program is denied, and a `pulumiCommand` of its own is stopped", async () => {
  const up = await deployed(toolPath("pulumi"));
  expect(await up(node("@pulumi/pulumi"), "local", "spare")).toEqual(DENIED);
  const own = await up(node("@pulumi/pulumi"), "own-pulumi");
  expect([own.error, own.writes]).toEqual([expect.stringContaining("Spandrel stops this run"), []]);
});

test("Python: a denial ends the thread that waits for events, and a harmless run has Pulumi's events", async () => {
  const up = await deployed(toolPath("pulumi"));
  expect(await up(python(), "inline", "spare")).toEqual(DENIED);
  expect(await up(python(), "local", "vault")).toEqual(PASSED);
});
