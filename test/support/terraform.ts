// Root modules under the real OpenTofu and Terraform, with and without `spandrel exec`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folderWith, type Ran, run, spandrel } from "./cli.js";
import { CLI, MIRROR, TEST_ENV } from "./tools.js";

export const ENGINES = ["tofu", "terraform"];
export const APPLY = ["apply", "-auto-approve"];
export const INIT = ["init", `-plugin-dir=${MIRROR}`];

export const SLOWLY = { timeout: 120_000 };

const FIXTURES = ["fixture", "legacy", "azapi"];
export const sourceOf = (name: string) =>
  `registry.terraform.io/${FIXTURES.includes(name) ? "spandrel" : "hashicorp"}/${name}`;

export const requiring = (...names: string[]) =>
  `terraform {\n required_providers {\n${names.map((name) => `  ${name} = { source = "${sourceOf(name)}" }\n`).join("")} }\n}\n`;

/** Has OpenTofu encrypt its `plan` or its `state`, with a key from the variable `phrase`. */
export const encrypting = (target: string) => `variable "phrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "it" {
      passphrase = var.phrase
      iterations = 200000
    }
    method "aes_gcm" "it" { keys = key_provider.pbkdf2.it }
    ${target} { method = method.aes_gcm.it }
  }
}
`;

/** All that a run printed, without colours, boxes and line breaks. */
export const said = ({ stdout, stderr }: Ran) =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the engines' colours
  `${stdout} ${stderr}`.replaceAll(/\x1b\[\d*m|[│╷╵]/g, "").replaceAll(/\s+/g, " ");

export function ok(ran: Ran): Ran {
  expect(ran.status, ran.stdout + ran.stderr).toBe(0);
  return ran;
}

export function refused(ran: Ran, text: string | RegExp): void {
  expect(said(ran)).toMatch(text);
  expect(ran.status).not.toBe(0);
}

/** A folder with these files, in which nothing has been run yet. */
export function moduleWith(engine: string, files: Record<string, string>, moreEnv: NodeJS.ProcessEnv = {}) {
  const dir = folderWith(files);
  const log = join(dir, "fixture.log");
  const env = { FIXTURE_LOG: log, FIXTURE_IDS: "name", ...moreEnv };
  const wrapped = (command: string[], extra = {}) => spandrel(dir, ["exec", "--", ...command], { ...env, ...extra });
  return {
    dir,
    env,
    wrapped,
    exec: (args: string[], extra = {}) => wrapped([engine, ...args], extra),
    plain: (args: string[], extra = {}) => run(dir, engine, args, { ...env, ...extra }),
    /** Starts `spandrel exec` as the leader of a process group, as a shell does. */
    start(command: string[], extra = {}) {
      const options = { cwd: dir, env: { ...TEST_ENV, ...env, ...extra }, detached: true };
      const child = spawn(process.execPath, [CLI, "exec", "--", ...command], options);
      const output = { text: "" };
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output.text += chunk));
      onTestFinished(() => void ((child.exitCode ?? child.signalCode) === null && process.kill(-child.pid, "SIGKILL")));
      return { child, output, ended: once(child, "close") };
    },
    read: (name: string) => readFileSync(join(dir, name), "utf8"),
    write: (name: string, text: string) => writeFileSync(join(dir, name), text, { mode: 0o755 }),
    /** What the fixture providers were asked to do since the last look, reads apart. */
    takeLog() {
      const lines = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
      rmSync(log, { force: true });
      return lines.map((line) => JSON.parse(line)).filter(({ operation }) => operation !== "read");
    },
  };
}

/** The same, initialised and applied without Spandrel. */
export async function appliedModule(engine: string, files: Record<string, string>, env: NodeJS.ProcessEnv = {}) {
  const module = moduleWith(engine, files, env);
  ok(await module.plain(INIT));
  ok(await module.plain(APPLY));
  module.takeLog();
  return module;
}
