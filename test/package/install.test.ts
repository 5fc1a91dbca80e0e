import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { runPulumi } from "../../scripts/inline-pulumi.mjs";
import { folderWith, run } from "../support/cli.js";
import { startServer } from "../support/registry-server.js";
import { ROOT, TEST_ENV } from "../support/tools.js";

const PROJECT = "my project (new)";
const NOT_CLONED = /^(\.git|\.tools|dist|build|src\/gen)$|node_modules$/;

async function succeeds(...args: Parameters<typeof run>) {
  const { status, stdout, stderr } = await run(...args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** The checkout as git would clone it, with the build tools linked in, and an npm whose registry has nothing. */
async function workshop() {
  const root = folderWith({ [`${PROJECT}/Pulumi.yaml`]: "name: story\nruntime: nodejs\n", npmrc: "" });
  const [source, project] = [join(root, "the source"), join(root, PROJECT)];
  cpSync(ROOT, source, { recursive: true, filter: (path) => !NOT_CLONED.test(relative(ROOT, path)) });
  symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));

  const registry = await startServer("http");
  const env = {
    ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (/^npm_/i.test(name) ? [[name, undefined]] : []))),
    npm_config_userconfig: join(root, "npmrc"),
    npm_config_registry: registry.url,
    npm_config_cache: join(root, "npm cache"),
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  return { root, source, project, registry, npm: (cwd, ...args) => succeeds(cwd, "npm", args, env) };
}

/** A refused update becomes a replacement, with a shipped pack of rules loaded. */
async function expectMainJob(project, command) {
  await succeeds(project, command, ["add", "spandrel/fixture"]);
  appendFileSync(join(project, "spandrel.yaml"), "include: spandrel/packs/protect-data.yaml\n");
  expect(readFileSync(join(project, ".spandrel/plugins/fixture/local/pulumi-resource-fixture"), "utf8")).not.toContain(
    join(ROOT, "dist"),
  );
  mkdirSync(join(project, "node_modules"), { recursive: true });
  symlinkSync(join(ROOT, "node_modules/@pulumi"), join(project, "node_modules/@pulumi"));
  const { Thing } = createRequire(join(project, "index.js"))("./sdks/fixture");

  const env = { ...TEST_ENV, PULUMI_HOME: folderWith({}), PULUMI_BACKEND_URL: `file://${folderWith({})}` };
  const up = (locked, options) =>
    runPulumi(["up", "--yes", "--skip-preview"], {
      cwd: project,
      env,
      program: async () => ({ id: new Thing("it", { name: "db", locked }, options).id }),
    });
  await runPulumi(["stack", "init", "test"], { cwd: project, env });
  expect(await up("a")).toMatchObject({ status: 0, text: expect.stringContaining("2 created") });
  expect(await up("b", { replaceOnChanges: ["locked"] })).toMatchObject({
    status: 0,
    text: expect.stringContaining("1 replaced"),
  });
}

const CONSUMER = `
import { type Change, checkRules, compareSchemas, loadRules, loadSchema, projectSchema } from "spandrel";
import * as all from "spandrel";

const [before, after] = [await loadSchema("hashicorp/tls@4.0.4"), await loadSchema("hashicorp/tls@4.0.5")];
const changes: Change[] = compareSchemas(before, after);
const hidden = "spandrel/dist/cli.js";
console.log(JSON.stringify({
  exported: Object.keys(all),
  inside: await import(hidden).catch((error) => error.code),
  widened: changes.some(({ change }) => change === "widened"),
  findings: checkRules(await loadRules("spandrel.yaml"), [after]).findings,
  name: projectSchema(after, { name: "tls", version: "4.0.5" }).name,
}));

// @ts-expect-error
export const mistake = () => compareSchemas("hashicorp/tls@4.0.4", after);
`;

test("a packed tarball holds only what it should, and its command and its API work outside the checkout", async () => {
  const { source, project, registry, npm } = await workshop();
  const [{ filename, files }] = JSON.parse(await npm(source, "pack", "--json"));
  const shipped = /^(dist\/|packs\/|schemas\/|(package\.json|LICENSE|README\.md)$)/;
  expect(files.map(({ path }) => path).filter((path) => !shipped.test(path))).toEqual([]);

  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await npm(project, "install", "--save-dev", join(source, filename));
  expect(registry.requests).toEqual([]);
  await expectMainJob(project, join(project, "node_modules/.bin/spandrel"));

  writeFileSync(join(project, "use.ts"), CONSUMER);
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", "use.ts"];
  await succeeds(project, process.execPath, tsc);
  expect(JSON.parse(await succeeds(project, process.execPath, ["use.js"]))).toEqual({
    exported: ["checkPlan", "checkRules", "compareSchemas", "loadRules", "loadSchema", "projectSchema"],
    inside: "ERR_PACKAGE_PATH_NOT_EXPORTED",
    widened: true,
    findings: [],
    name: "tls",
  });

  const notices = readFileSync(join(project, "node_modules/spandrel/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toMatch(/^yaml \S+ \(ISC\)\n\nCopyright/m);
  expect(notices).toMatch(/^@bufbuild\/protobuf .*\n\n\/\/ Copyright/m);
  expect(notices).toMatch(/^openpgp .*\n\s+GNU LESSER GENERAL PUBLIC LICENSE/m);
});

test("a global install from a git URL builds itself and works outside the checkout", async () => {
  const { root, source, project, registry, npm } = await workshop();
  const git = (...args) =>
    succeeds(source, "git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args]);
  await git("init");
  await git("add", "--all");
  await git("add", "--force", "node_modules");
  await git("commit", "--no-gpg-sign", "--no-verify", "--message", "All");

  const prefix = join(root, "global tools");
  await npm(root, "install", "--global", "--prefix", prefix, `git+file://${source}`);
  expect(registry.requests).toEqual([]);
  await expectMainJob(project, join(prefix, "bin/spandrel"));
});
