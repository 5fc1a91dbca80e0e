import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { pluginsOf } from "../../src/layout/pulumi-file.js";
import { applyChanges } from "../../src/project/files/changes.js";
import { openProject } from "../../src/project/files/project.js";
import { planUnwrap, planWrap } from "../../src/project/wrap/wrap.js";
import { snapshot } from "../support/cli.js";
import { PROJECT, projectWith } from "./engine.js";

test.each([
  ["plain", PROJECT],
  ["no last newline", "name: story # ours\nruntime: nodejs"],
  ["CRLF and a byte order mark", "\ufeffname: story\r\n# note\r\nruntime: nodejs\r\n"],
  ["an empty list", `${PROJECT}plugins:\n  providers: []\n`],
  ["an empty section", `${PROJECT}plugins:\n# none yet\nmain: src\n`],
  [
    "an entry of the same name",
    `${PROJECT}plugins:\n    providers:\n    # mine\n    - name: depot # built here\n      path: ./own\n`,
  ],
  ["flow style", `${PROJECT}plugins: { providers: [ {name: depot,  path: own} ] }\n`],
  ["JSON", '{ "name": "story", "runtime": "nodejs" }'],
])("unwrap leaves a project with %s byte for byte as it was", (_, text) => {
  const { dir } = projectWith({ files: { "Pulumi.yaml": text } });
  vi.stubEnv("PULUMI_HOME", join(dir, "home"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const before = snapshot(dir);
  for (const versions of [[], ["1.0.0"], []]) applyChanges(dir, planWrap(openProject(dir), "depot", versions).changes);
  const folders = pluginsOf(openProject(dir).pulumi).map(({ folder }) => folder);
  expect(folders.slice(0, 2)).toEqual([".spandrel/wrappers/depot@1.0.0", ".spandrel/wrappers/depot"]);
  applyChanges(dir, planUnwrap(openProject(dir), "depot"));
  expect(snapshot(dir)).toEqual(before);
});

test("install brings a wrapper back in a fresh clone, and unwrap keeps later edits", async () => {
  const project = projectWith();
  await project.spandrel("wrap depot");
  const launcher = project.read(".spandrel/wrappers/depot/pulumi-resource-depot");
  rmSync(join(project.dir, ".spandrel"), { recursive: true });
  expect((await project.spandrel("doctor")).stdout).toContain("the wrapper of depot is missing");
  expect(await project.spandrel("install --frozen")).toMatchObject({ status: 0, stdout: "Wrapped depot\n" });
  expect(project.read(".spandrel/wrappers/depot/pulumi-resource-depot")).toBe(launcher);
  expect(await project.spandrel("doctor")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("depot is wrapped (1.0.0)"),
  });

  writeFileSync(join(project.dir, "Pulumi.yaml"), `# later\n${project.read("Pulumi.yaml")}`);
  rmSync(join(project.dir, "home"), { recursive: true });
  expect((await project.spandrel("unwrap depot")).status).toBe(0);
  expect(project.read("Pulumi.yaml")).toBe(`# later\n${PROJECT}`);
});

test("a package's plugin is wrapped at the version that Pulumi.yaml declares, and mistakes change nothing", async () => {
  const packages = "packages:\n  shed:\n    source: depot\n    version: 1.0.0\n    parameters: [shed]\n";
  const project = projectWith({ files: { "Pulumi.yaml": PROJECT + packages } });
  const before = snapshot(project.dir);
  for (const [args, message] of [
    ["wrap depto", "Did you mean `depot`?"],
    ["wrap ../depot", "is not a plugin's name"],
    ["wrap depot 2.0.0", "pulumi plugin install resource depot 2.0.0"],
    ["wrap shed", "Wrap depot instead"],
    ["unwrap depot", "depot is not wrapped"],
  ]) {
    expect(await project.spandrel(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  }
  expect(snapshot(project.dir)).toEqual(before);
  await project.spandrel("wrap depot");
  expect(pluginsOf(openProject(project.dir).pulumi).map(({ version }) => version)).toEqual(["1.0.0", undefined]);
});

test.each(["wrapped", "not wrapped"])("rules check holds rules against a plugin that is %s", async (how) => {
  const good = `rules:
  - { resource: "depot:index:Server", change: [admin.login, tags.any], if: old.address != "", then: replace }
  - { resource: ["depot:*", "pulumi-nodejs:dynamic:Resource"], change: zone, then: deny }
`;
  const bad = `  - { resource: depot_server, change: disk_sise, then: forget }
  - { resource: "depot:index:Sever", change: note, then: deny }
  - { resource: "depot:index:Server", change: admin.logon, then: deny }
  - { resource: "depot:index:Server", change: note, if: new.sise == "s", then: deny }
`;
  const project = projectWith({ files: { "spandrel.yaml": good } });
  if (how === "wrapped") await project.spandrel("wrap depot");
  expect(await project.spandrel("rules check")).toMatchObject({ status: 0, stdout: "ok 2 rules checked\n" });
  writeFileSync(join(project.dir, "spandrel.yaml"), good + bad);
  const { status, stdout } = await project.spandrel("rules check");
  expect([status, ...stdout.trim().split("\n")]).toEqual([
    1,
    expect.stringMatching(/^spandrel.yaml:4: .*Did you mean `disk_size`/),
    expect.stringMatching(/^spandrel.yaml:5: .*Did you mean `depot:index:Server`/),
    expect.stringMatching(/^spandrel.yaml:6: .*Did you mean `login`/),
    expect.stringMatching(/^spandrel.yaml:7: .*Did you mean `size`/),
  ]);
});

test("rules check says to install a plugin that it cannot find", async () => {
  const files = { "spandrel.yaml": "rules: [{ resource: depot_server, then: deny }]" };
  expect(await projectWith({ files }).spandrel("rules check")).toMatchObject({ status: 0 });
  const { status, stdout } = await projectWith({ files, versions: [] }).spandrel("rules check");
  expect([status, stdout]).toEqual([1, expect.stringContaining("run `pulumi install` first")]);
});
