// Finds micromamba, or fetches it from its makers, and makes conda prefixes with it.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { PLATFORM, TOOLS } from "./locations.mjs";
import { MICROMAMBA_RELEASE } from "./pins.mjs";
import { progress, run } from "./run.mjs";

const RELEASES = "https://github.com/mamba-org/micromamba-releases/releases/download";
const CONDA_PLATFORMS = {
  linux_amd64: "linux-64",
  linux_arm64: "linux-aarch64",
  darwin_amd64: "osx-64",
  darwin_arm64: "osx-arm64",
};

async function get(url) {
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(300_000) });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const reason = error.cause?.message ?? error.message;
    throw new Error(`Could not download ${url} (${reason}). Put micromamba on PATH and try again.`);
  }
}

/** Writes the program at `url` to `target`, only if it matches the checksum published beside it. */
export async function downloadChecked(url, target) {
  const [program, checksum] = await Promise.all([get(url), get(`${url}.sha256`)]);
  const [expected] = checksum.toString().trim().toLowerCase().split(/\s/);
  const actual = createHash("sha256").update(program).digest("hex");
  if (actual !== expected) {
    throw new Error(`${url} does not match its checksum: expected ${expected.slice(0, 64)}, got ${actual}.`);
  }
  mkdirSync(dirname(target), { recursive: true });
  const partial = `${target}.${process.pid}`;
  writeFileSync(partial, program, { mode: 0o755 });
  renameSync(partial, target);
}

/** The program, and the arguments that it needs. */
async function micromamba() {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const onPath = folders.map((folder) => join(folder, "micromamba")).find((path) => existsSync(path));
  if (onPath) return [onPath];

  const home = join(TOOLS, "micromamba");
  const program = join(home, MICROMAMBA_RELEASE, "micromamba");
  if (!existsSync(program)) {
    const platform = CONDA_PLATFORMS[PLATFORM];
    if (!platform) throw new Error(`Set-up runs on Linux and macOS, not on ${PLATFORM}. On Windows, use WSL.`);
    progress(`downloading micromamba ${MICROMAMBA_RELEASE}`);
    await downloadChecked(`${RELEASES}/${MICROMAMBA_RELEASE}/micromamba-${platform}`, program);
  }
  // Someone without micromamba should not find its package cache in their home folder.
  return [program, "--root-prefix", home];
}

/** Makes `prefix` anew, from conda-forge alone. */
export async function createPrefix(prefix, args) {
  const [program, ...own] = await micromamba();
  rmSync(prefix, { recursive: true, force: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run(program, ["create", ...own, "--yes", "--quiet", "--prefix", prefix, ...channel, ...args]);
}
