import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

let root;

/** A folder with these files, which lasts as long as this process. */
export function folderWith(files = {}) {
  if (!root) {
    root = realpathSync(mkdtempSync(join(tmpdir(), "bench-")));
    process.on("exit", () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  }
  const folder = mkdtempSync(join(root, "side-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
