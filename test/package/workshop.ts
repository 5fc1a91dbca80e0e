// A copy of the checkout to install from, with no registry.
import { cpSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { expect } from "vitest";
import { folderWith, run } from "../support/cli.js";
import { git } from "../support/git.js";
import { startServer } from "../support/registry-server.js";
import { ROOT } from "../support/tools.js";

const PROJECT = "my project (new)";
const NOT_CLONED = /^(\.git|\.tools|dist|build|src\/gen)$|node_modules$/;

export async function succeeds(...args: Parameters<typeof run>) {
  const { status, stdout, stderr } = await run(...args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

/** The checkout as git would clone it, with the build tools linked in, and an npm whose registry has nothing. */
export async function workshop() {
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
  return { root, source, project, registry, env, npm: (cwd, ...args) => succeeds(cwd, "npm", args, env) };
}

/** The link to the build tools is committed too, so that a clone needs no registry. */
export async function commitSource(source) {
  await git(source, "init");
  await git(source, "add", "--all");
  await git(source, "add", "--force", "node_modules");
  await git(source, "commit", "--message", "All");
}
