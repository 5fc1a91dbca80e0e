// Projects in each language, and the language hosts that set-up builds.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect } from "vitest";
import { run } from "../support/cli.js";
import { pulumiProgram, TEST_ENV } from "../support/tools.js";

const PROGRAMS = {
  current: "pulumi",
  hosts: "pulumi-language-yaml",
  generator: "pulumi-language-go",
};

/** The tests' PATH with these folders of .tools/pulumi in front. */
export const pathWith = (...groups: (keyof typeof PROGRAMS)[]) =>
  [...groups.map((group) => dirname(pulumiProgram(group, PROGRAMS[group]))), TEST_ENV.PATH].join(delimiter);

export const projectFile = (runtime: string) => ({ "Pulumi.yaml": `name: story\nruntime: ${runtime}\n` });

export const read = (dir: string, path: string) => readFileSync(join(dir, path), "utf8");

export function write(dir: string, path: string, text: string) {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), text);
}

/** What a command of Spandrel said to run next. */
export const stepsOf = ({ stderr }) =>
  stderr
    .split(/^Next.*\n/m)[1]
    ?.trim()
    .split(/\n */) ?? [];

/** Runs a line in the project as a user's shell would. */
export async function shell({ dir, env }, line: string) {
  const ran = await run(dir, "sh", ["-c", line], env);
  expect(ran.status, `${line}\n${ran.stdout}${ran.stderr}`).toBe(0);
  return ran;
}

/** A stack output of the last update. */
export const outputOf = (stack, name: string) =>
  JSON.parse(stack.stateText()).checkpoint.latest.resources[0].outputs[name];
