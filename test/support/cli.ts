// Runs the built `spandrel` command as a user would.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CLI, scratchDir, TEST_ENV } from "./tools.js";

export interface Ran {
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs a program without blocking the event loop, so that mocks in the test keep answering. */
export function run(cwd: string, command: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Ran> {
  const options = { cwd, env: { ...TEST_ENV, FORCE_COLOR: undefined, ...env }, maxBuffer: 2 ** 30 };
  return new Promise((resolve, reject) => {
    execFile(command, args, options, (error, stdout, stderr) => {
      const status = error ? error.code : 0;
      if (typeof status === "number") resolve({ status, stdout, stderr });
      else reject(error);
    });
  });
}

export const spandrel = (cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) =>
  run(cwd, process.execPath, [CLI, ...args], env);

/** A scratch folder that holds these files. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  const folder = scratchDir();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Every file and folder below a folder, to show that a command changed nothing. */
export function snapshot(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [relative(folder, path), entry.isFile() ? readFileSync(path, "latin1") : ""];
  });
  return Object.fromEntries(entries);
}
