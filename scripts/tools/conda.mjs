// Installs the pinned programs into prefixes, and the pinned providers into one filesystem mirror.
import { existsSync, linkSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fetching } from "./downloads.mjs";
import { MIRROR, mirrorPath, prefixOf, TOOLS } from "./locations.mjs";
import { createPrefix } from "./micromamba.mjs";
import { PROGRAMS, PYTHON_PACKAGES } from "./pins.mjs";
import { progress, run } from "./run.mjs";
import { step, withLock } from "./step.mjs";

const LOCK = join(TOOLS, "locks", "conda");

export async function installPrograms(group) {
  const prefix = prefixOf(group);
  // A prefix does not survive a move, so its path is part of the key.
  const key = [prefix, ...PROGRAMS[group]].join("\n");
  await step({ stamp: join(prefix, ".set-up"), key, lock: LOCK }, () => {
    progress(`installing ${PROGRAMS[group].join(" ")}`);
    return fetching(PROGRAMS[group].join(" "), () => createPrefix(prefix, PROGRAMS[group]));
  });

  const packages = PYTHON_PACKAGES[group];
  if (!packages) return;
  await step({ stamp: join(prefix, ".set-up-pip"), key: packages.join("\n"), lock: LOCK }, () => {
    progress(`installing ${packages.join(" ")} for Python`);
    const quiet = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore"];
    const args = ["-m", "pip", "install", ...quiet, "--only-binary=:all:", ...packages];
    return fetching(`Python's ${packages.join(" ")}`, () => run(join(prefix, "bin", "python"), args));
  });
}

/** The first version of each provider that `mirror` lacks: a prefix holds only one version of a package. */
export function nextBatch(mirror, providers) {
  return Object.entries(providers).flatMap(([source, versions]) => {
    const version = versions.find((candidate) => !existsSync(mirrorPath(mirror, source, candidate)));
    return version ? { source, version, packageName: `terraform-provider-${basename(source)}` } : [];
  });
}

/** Older packages put the binary in bin/ with a suffix, newer ones in a mirror of their own. */
function binaryIn(prefix, { packageName, version }) {
  const isBinary = (path) => basename(path) === packageName || basename(path).startsWith(`${packageName}_`);
  const path = readdirSync(prefix, { recursive: true }).find(isBinary);
  if (!path) throw new Error(`conda-forge's ${packageName} ${version} holds no provider binary.`);
  return realpathSync(join(prefix, path));
}

async function installBatch(batch) {
  const staging = join(TOOLS, "staging");
  const specs = batch.map(({ packageName, version }) => `${packageName}==${version}`);
  progress(`installing ${specs.join(" ")}`);
  await createPrefix(staging, ["--no-deps", ...specs]);
  for (const provider of batch) {
    const target = mirrorPath(MIRROR, provider.source, provider.version);
    mkdirSync(dirname(target), { recursive: true });
    // A hard link takes no space and appears whole, so a binary in the mirror needs no stamp.
    if (!existsSync(target)) linkSync(binaryIn(staging, provider), target);
  }
  rmSync(staging, { recursive: true });
}

/** A batch that fails is tried one provider at a time, to name those that cannot be had and install the others. */
export async function installProviders(providers, { mirror = MIRROR, lock = LOCK, install = installBatch } = {}) {
  const wanted = { ...providers };
  const missing = [];
  const attempt = async (batch) => {
    try {
      await install(batch);
    } catch (error) {
      if (batch.length > 1) {
        for (const provider of batch) await attempt([provider]);
        return;
      }
      const [{ source, version }] = batch;
      wanted[source] = wanted[source].filter((other) => other !== version);
      missing.push(`${source} ${version}: ${error.message}`);
    }
  };
  while (nextBatch(mirror, wanted).length > 0) {
    await withLock(lock, async () => {
      const batch = nextBatch(mirror, wanted);
      if (batch.length > 0) await attempt(batch);
    });
  }
  if (missing.length > 0) throw new Error(missing.join("\n"));
}
