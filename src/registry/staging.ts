import { mkdir, mkdtemp, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { cacheDir } from "./cache-dir.js";

const HEARTBEAT_MS = 10_000;
const ABANDONED_MS = 10 * 60_000;

// What cannot be removed now is swept by a later install.
const discard = (path: string): Promise<void> => rm(path, { recursive: true, force: true }).catch(() => {});

/** Removes what killed installs left. A process id would not do: containers share caches, not processes. */
async function sweep(root: string): Promise<void> {
  for (const name of await readdir(root)) {
    const info = await stat(join(root, name)).catch(() => undefined);
    if (info !== undefined && Date.now() - info.mtimeMs > ABANDONED_MS) await discard(join(root, name));
  }
}

function explained(error: unknown): unknown {
  const code = codeOf(error) ?? "";
  if (["ENOSPC", "EDQUOT", "EFBIG"].includes(code)) {
    return new UserError(
      `there is no room left for the cache ${cacheDir()} (${code}). Free some space, or move the cache with SPANDREL_CACHE_DIR.`,
    );
  }
  if (code === "" || !messageOf(error).includes(cacheDir())) return error;
  return new UserError(`cannot write to the cache: ${messageOf(error)}. SPANDREL_CACHE_DIR moves it.`);
}

/** Lends `work` a private folder on the cache's own disk, from which results can be renamed into place. */
export async function withStaging<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  try {
    const root = join(cacheDir(), "staging");
    await mkdir(root, { recursive: true });
    await sweep(root);
    const folder = await mkdtemp(join(root, "install-"));
    const heartbeat = setInterval(() => utimes(folder, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
    try {
      return await work(folder);
    } finally {
      clearInterval(heartbeat);
      await discard(folder);
    }
  } catch (error) {
    throw explained(error);
  }
}
