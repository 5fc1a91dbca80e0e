import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../errors/user-error.js";
import { filesystemMirror } from "./filesystem-mirror.js";
import type { Origin } from "./origin.js";
import { mirrorHosts, type Source } from "./source.js";

/** Where to look for a provider, in order. */
export function originsOf(source: Source): Origin[] {
  const mirror = process.env.SPANDREL_MIRROR;
  if (!mirror) throw new UserError("set SPANDREL_MIRROR to a folder of providers.");
  const root = resolve(mirror);
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`SPANDREL_MIRROR names ${root}, which is not a folder.`);
  }
  return mirrorHosts(source).map((host) => filesystemMirror(root, host, source));
}
