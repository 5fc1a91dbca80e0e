// Terragrunt starts a shim in its copy of a unit, which may lie anywhere, and passes on nothing that names the unit.
// So the unit is sought around the folder in which Terragrunt itself was run, as under `spandrel exec -- terragrunt`.
import { readFileSync, readlinkSync } from "node:fs";
import { resolve } from "node:path";
import { realPath } from "../../files/tree.js";
import { capture } from "../../process/capture.js";
import { isCopy } from "../../rules/terragrunt.js";

/** A hook or a script may stand between Terragrunt and the shim. */
const MOST_ANCESTORS = 8;

interface Process {
  readonly parent: number;
  readonly dir: string;
  readonly args: readonly string[];
}

function onLinux(pid: number): Process | undefined {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8");
  try {
    const dir = readlinkSync(`/proc/${pid}/cwd`);
    // Terragrunt names the copy by the path that the shell took, links and all.
    const taken = /(?:^|\0)PWD=([^\0]*)/.exec(read("environ"))?.[1];
    const parent = Number(/^PPid:\s*(\d+)/m.exec(read("status"))?.[1]);
    return { parent, dir: taken && realPath(taken) === dir ? taken : dir, args: read("cmdline").split("\0") };
  } catch {
    // It has ended, or is another user's.
    return undefined;
  }
}

/** `lsof -F` prints one field a line, after a letter that names it. */
async function elsewhere(pid: number): Promise<Process | undefined> {
  const args = ["-a", "-p", String(pid), "-d", "cwd", "-FRn"];
  const { stdout } = await capture({ program: "lsof", args, env: process.env });
  const [parent, dir] = [/^R(\d+)/m, /^n(\/.*)/m].map((field) => field.exec(stdout)?.[1]);
  return dir === undefined ? undefined : { parent: Number(parent), dir, args: [] };
}

function workingDirOf({ dir, args }: Process): string {
  const words = args.flatMap((word) => (word.startsWith("-") ? word.split(/=(.*)/s, 2) : word));
  const flag = words.findIndex((word) => /^--?(terragrunt-)?working-dir$/.test(word));
  const { TG_WORKING_DIR, TERRAGRUNT_WORKING_DIR } = process.env;
  return resolve(dir, (flag < 0 ? TG_WORKING_DIR || TERRAGRUNT_WORKING_DIR : words[flag + 1]) ?? "");
}

/** Undefined unless this process runs in such a copy, and something outside it has started that. */
export async function terragruntDir(): Promise<string | undefined> {
  if (!isCopy(".")) return undefined;
  for (let [pid, left] = [process.ppid, MOST_ANCESTORS]; left > 0; left--) {
    const ancestor = process.platform === "linux" ? onLinux(pid) : await elsewhere(pid);
    if (ancestor === undefined) break;
    if (realPath(ancestor.dir) !== process.cwd()) return workingDirOf(ancestor);
    pid = ancestor.parent;
  }
  return undefined;
}
