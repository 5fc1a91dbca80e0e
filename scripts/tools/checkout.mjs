// The checkout's own needs: npm dependencies and the build.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, TOOLS } from "./locations.mjs";
import { progress, run } from "./run.mjs";
import { fingerprint, step, withLock } from "./step.mjs";

const LOCK = join(TOOLS, "locks", "checkout");
const packagesIn = (file) => JSON.parse(readFileSync(file, "utf8")).packages;

/** Whether node_modules holds what the lockfile asks for, by the record that npm writes last in an install. */
export function satisfiesLockfile(root) {
  const record = join(root, "node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(root, "package-lock.json"))).every(([path, wanted]) => {
    // Optional packages are the binaries of other platforms.
    if (path === "" || (wanted.optional && !installed[path])) return true;
    return installed[path]?.version === wanted.version && existsSync(join(root, path));
  });
}

export async function installDependencies() {
  if (satisfiesLockfile(ROOT)) return;
  await withLock(LOCK, () => {
    if (satisfiesLockfile(ROOT)) return;
    progress("installing npm dependencies");
    run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
      cwd: ROOT,
      shell: process.platform === "win32",
    });
  });
}

export async function build() {
  const sources = readdirSync(join(ROOT, "src")).flatMap((entry) => (entry === "gen" ? [] : `src/${entry}`));
  const settings = ["buf.gen.yaml", "package.json", "package-lock.json", "tsconfig.json", "scripts/build.mjs"];
  const key = fingerprint(ROOT, [
    ...sources,
    ...settings,
    "scripts/bundle.mjs",
    "scripts/notices.mjs",
    "scripts/packs.mjs",
    "proto",
    "packs",
  ]);
  // The stamp lies in dist/, so that removing dist/ or building by hand voids it. npm leaves this name out of a package.
  await step({ stamp: join(ROOT, "dist", ".set-up.orig"), key, lock: LOCK }, () => {
    progress("building");
    run(process.execPath, ["scripts/build.mjs"], { cwd: ROOT });
  });
}
