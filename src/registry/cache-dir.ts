import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

/** The folder that all of a user's projects share. Everything in it can be rebuilt. It may not exist yet. */
export function cacheDir(): string {
  const { SPANDREL_CACHE_DIR, LOCALAPPDATA, XDG_CACHE_HOME } = process.env;
  if (SPANDREL_CACHE_DIR) return resolve(SPANDREL_CACHE_DIR);
  if (process.platform === "win32") return join(LOCALAPPDATA || join(homedir(), "AppData", "Local"), "spandrel");
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return join(XDG_CACHE_HOME, "spandrel");
  return join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache", "spandrel");
}
