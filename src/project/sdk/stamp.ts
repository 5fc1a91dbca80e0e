// Pulumi's generators take up to minutes, and differ between releases. An SDK that is still right is left as it is.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sdkFolder } from "../../layout/names.js";
import type { Files } from "../../sdk/codegen/gen-sdk.js";
import { writtenFiles } from "./folder.js";

const STAMP = ".spandrel-stamp";

function stampOf(madeFrom: string, files: Files): string {
  const hash = createHash("sha256").update(madeFrom);
  for (const path of [...files.keys()].sort()) if (path !== STAMP) hash.update(`\0${path}\0${files.get(path)}`);
  return `${hash.digest("hex")}\n`;
}

export const stamped = (madeFrom: string, files: Files): Files =>
  new Map([...files, [STAMP, stampOf(madeFrom, files)]]);

/** The SDK in the project, if it was made from the same text and nobody has changed it since. */
export function intactSdk(dir: string, name: string, madeFrom: string): Files | undefined {
  const at = (path: string): string => join(dir, sdkFolder(name), path);
  const present = (writtenFiles(dir, name) ?? []).filter((path) => existsSync(at(path)));
  const files = new Map(present.map((path) => [path, readFileSync(at(path), "utf8")]));
  return files.get(STAMP) === stampOf(madeFrom, files) ? files : undefined;
}
