import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { applyChanges } from "../../src/project/files/changes.js";
import { launcherChanges } from "../../src/project/install/launcher.js";
import { folderWith, run } from "../support/cli.js";

const ODD = "it's a $HOME `x` 100% é & (more)";
const ECHO = "console.log(JSON.stringify(process.argv.slice(2)))";
const LAUNCHER = ".spandrel/plugins/x/pulumi-resource-x";

function launcherFor(projectDir: string, script: string) {
  const launcher = { projectDir, folder: dirname(LAUNCHER), name: "x", script, remedy: "spandrel install" };
  applyChanges(projectDir, launcherChanges(launcher));
  return join(projectDir, LAUNCHER);
}

test("a launcher passes odd paths on untouched, and says what has moved", async () => {
  const root = folderWith({ [`${ODD}/plugin.js`]: ECHO });
  const [project, script] = [join(root, `project ${ODD}`), join(root, ODD, "plugin.js")];
  const launcher = launcherFor(project, script);

  const { stdout } = await run("/", launcher, ["--logflow", "a b"], { PATH: "/nowhere" });
  expect(JSON.parse(stdout)).toEqual([project, "x", "--logflow", "a b"]);
  expect(readFileSync(`${launcher}.cmd`, "utf8")).toContain(`set "spandrel_script=${script.replace("%", "%%")}"\r\n`);

  writeFileSync(launcher, readFileSync(launcher, "utf8").replaceAll(process.execPath, "/gone/node"));
  expect((await run("/", launcher, [], { PATH: dirname(process.execPath) })).status).toBe(0);
  expect((await run("/", launcher, [], { PATH: "/nowhere" })).stderr).toContain("Node.js is no longer at /gone/node");

  rmSync(script);
  expect(await run("/", launcher, [])).toEqual({
    status: 2,
    stdout: "",
    stderr: `error: Spandrel is no longer at ${script}. Run \`spandrel install\` in ${project}.\n`,
  });
});

test("a project with its own Spandrel can be moved", async () => {
  const root = folderWith({ "a/node_modules/plugin.js": ECHO });
  launcherFor(join(root, "a"), join(root, "a/node_modules/plugin.js"));
  renameSync(join(root, "a"), join(root, "b"));
  expect(JSON.parse((await run(root, `b/${LAUNCHER}`, [])).stdout)).toEqual([join(root, "b"), "x"]);
});
