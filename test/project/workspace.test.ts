// A monorepo: one spandrel.yaml, lock and SDK for two stacks and a component library, from a fresh clone.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runPulumi } from "../../scripts/inline-pulumi.mjs";
import { folderWith, run, spandrel } from "../support/cli.js";
import { ok, refused } from "../support/terraform.js";
import { ROOT, TEST_ENV } from "../support/tools.js";

const PNPM = join(ROOT, "node_modules/pnpm/bin/pnpm.cjs");
const PULUMI = join(ROOT, "node_modules/@pulumi/pulumi");
const FOLDERS = ["stacks/*", "library", "sdks/*"];

function filesFor(manager) {
  const [ours, link] = manager === "npm" ? ["*", "file"] : ["workspace:*", "link"];
  const manifest = (name, dependencies, more = {}) => JSON.stringify({ name, version: "1.0.0", dependencies, ...more });
  const stack = (name) => ({
    [`stacks/${name}/Pulumi.yaml`]: `name: ${name}\nruntime: nodejs\n`,
    [`stacks/${name}/package.json`]: manifest(name, { library: ours }),
  });
  return {
    "package.json": manifest(
      "root",
      { "@pulumi/pulumi": `${link}:${PULUMI}` },
      manager === "npm" && { workspaces: FOLDERS },
    ),
    // The test reaches no registry, so the SDK's peer is the root's.
    ...(manager === "pnpm" && {
      "pnpm-workspace.yaml": JSON.stringify({ packages: FOLDERS, autoInstallPeers: false }),
    }),
    "spandrel.yaml": "rules: [{ resource: local_file, change: content, then: deny, because: The root says so. }]\n",
    "library/package.json": manifest("library", { "@pulumi/local": ours }),
    "library/index.js":
      'const local = require("@pulumi/local");\nexports.note = (content) => new local.File("note", { filename: "note.txt", content });',
    ...stack("a"),
    ...stack("b"),
  };
}

test.each(["npm", "pnpm"])("a workspace's root serves its stacks under %s", async (manager) => {
  const [origin, scratch] = [folderWith(filesFor(manager)), folderWith({})];
  expect(ok(await spandrel(origin, ["add", "hashicorp/local"])).stderr).toContain(`  ${manager} install`);
  expect(readFileSync(join(origin, "stacks/b/Pulumi.yaml"), "utf8")).toContain("path: ../../.spandrel/plugins/local\n");

  const root = join(scratch, "clone");
  const git = async (...args) =>
    ok(await run(origin, "git", ["-c", "user.name=t", "-c", "user.email=t@example.test", ...args]));
  for (const args of ["init", "add .", "commit --no-gpg-sign -m first"]) await git(...args.split(" "));
  await git("clone", ".", root);
  expect((await git("ls-files", ".spandrel")).stdout).toMatch(
    /^(\.spandrel\/plugins\/local\/pulumi-resource-local.*\n){2}$/,
  );

  mkdirSync(join(scratch, "state"));
  const env = { PULUMI_HOME: join(scratch, "home"), PULUMI_BACKEND_URL: `file://${scratch}/state` };
  const cwd = join(root, "stacks/a");
  async function pulumi(args, note = undefined) {
    const program = note && (async () => void createRequire(join(cwd, "index.js"))("library").note(note));
    const { status, text } = await runPulumi(args.split(" "), { cwd, env: { ...TEST_ENV, ...env }, program });
    return { status, stdout: text, stderr: "" };
  }
  ok(await pulumi("stack init test"));
  const install = ["install", "--offline", "--ignore-scripts"];
  const [program, ...args] =
    manager === "npm" ? ["npm", ...install, "--no-audit"] : [process.execPath, PNPM, ...install];
  ok(
    await run(root, program, args, {
      npm_config_store_dir: join(scratch, "store"),
      npm_config_update_notifier: "false",
    }),
  );
  refused(await pulumi("preview", "one"), "Run `spandrel install`");

  ok(await spandrel(join(root, "stacks/b"), ["install", "--frozen"]));
  expect(ok(await run(root, "git", ["diff"])).stdout).toBe("");
  ok(await pulumi("up --yes --skip-preview", "one"));
  expect(readFileSync(join(root, "stacks/a/note.txt"), "utf8")).toBe("one");
  refused(await pulumi("preview", "two"), "The root says so.");
  expect(ok(await spandrel(root, ["doctor"])).stdout).toMatch(/for stacks\/a, stacks\/b(?![\s\S]*warning)/);

  // A copy that a package manager made stays behind when the SDK is written again.
  const copy = join(root, "stacks/b/node_modules/@pulumi/local");
  mkdirSync(copy, { recursive: true });
  writeFileSync(join(copy, "package.json"), '{ "version": "0.0.1" }');
  refused(await spandrel(root, ["doctor"]), /stacks\/b\/node_modules\/@pulumi\/local is not the SDK/);

  ok(await spandrel(root, ["remove", "local"]));
  expect(readFileSync(join(root, "stacks/b/Pulumi.yaml"), "utf8")).toBe(filesFor(manager)["stacks/b/Pulumi.yaml"]);
});
