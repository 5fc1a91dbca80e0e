import { expect } from "vitest";
import { run } from "./cli.js";

const SETTINGS = ["user.name=test", "user.email=test@localhost", "commit.gpgSign=false", "init.defaultBranch=main"];

/** Runs git without the settings and hooks of whoever runs the tests, and gives what it printed. */
export async function git(dir: string, ...args: string[]): Promise<string> {
  const words = [...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
  const { status, stdout, stderr } = await run(dir, "git", words, { GIT_CONFIG_GLOBAL: "/dev/null" });
  expect(status, stderr).toBe(0);
  return stdout.trim();
}

export async function commitAll(dir: string, message = "All"): Promise<void> {
  await git(dir, "add", "--all");
  await git(dir, "commit", "--message", message);
}
