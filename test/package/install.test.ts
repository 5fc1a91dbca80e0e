import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runPulumi } from "../../scripts/inline-pulumi.mjs";
import { folderWith } from "../support/cli.js";
import { ROOT, TEST_ENV } from "../support/tools.js";
import { commitSource, succeeds, workshop } from "./workshop.js";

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
  await commitSource(source);

  const prefix = join(root, "global tools");
  await npm(root, "install", "--global", "--prefix", prefix, `git+file://${source}`);
  expect(registry.requests).toEqual([]);
  await expectMainJob(project, join(prefix, "bin/spandrel"));
});
