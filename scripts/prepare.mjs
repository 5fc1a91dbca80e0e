// npm runs this before it packs the package, and in its own clone when it installs from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "./tools/run.mjs";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const windows = process.platform === "win32";

function installBuildTools() {
  try {
    createRequire(import.meta.url).resolve("esbuild");
  } catch {
    // The flags undo what this npm inherits from the one that runs the script.
    const flags = ["--include=dev", "--ignore-scripts", "--global=false", "--dry-run=false", "--no-audit", "--no-fund"];
    run("npm", ["ci", ...flags], { cwd: root, shell: windows });
  }
}

/**
 * To prepare a git URL, npm runs `npm install` in a temporary clone. Under `--global`, that links the clone where the
 * package is about to be unpacked, and the link dangles once the clone is gone. This puts the empty folder back.
 */
function unlinkTemporaryClone() {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: nested } = process.env;
  if (!prefix || nested || !basename(root).startsWith("git-clone")) return;
  const destination = join(prefix, windows ? "" : "lib", "node_modules", "spandrel");
  if (!existsSync(destination) || realpathSync(destination) !== root) return;
  unlinkSync(destination);
  mkdirSync(destination);
}

installBuildTools();
await import("./build.mjs");
unlinkTemporaryClone();
