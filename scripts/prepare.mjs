// npm runs this before it packs the package, and in its own clone when it installs from a git URL.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { run } from "./tools/run.mjs";

const cwd = fileURLToPath(new URL("..", import.meta.url));

try {
  createRequire(import.meta.url).resolve("esbuild");
} catch {
  // A fresh clone has no build tools. The flags undo what this npm inherits from the one that runs the script.
  const flags = ["--include=dev", "--ignore-scripts", "--global=false", "--dry-run=false", "--no-audit", "--no-fund"];
  run("npm", ["ci", ...flags], { cwd, shell: process.platform === "win32" });
}
await import("./build.mjs");
