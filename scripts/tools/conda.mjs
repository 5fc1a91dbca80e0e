// Installs the pinned programs into prefixes, and the pinned providers into one filesystem mirror.
import { existsSync, linkSync, mkdirSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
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
    return createPrefix(prefix, PROGRAMS[group]);
  });

  const packages = PYTHON_PACKAGES[group];
  if (!packages) return;
  await step({ stamp: join(prefix, ".set-up-pip"), key: packages.join("\n"), lock: LOCK }, () => {
    progress(`installing ${packages.join(" ")} for Python`);
    const quiet = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore"];
    run(join(prefix, "bin", "python"), ["-m", "pip", "install", ...quiet, "--only-binary=:all:", ...packages]);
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
    linkSync(binaryIn(staging, provider), target);
  }
  rmSync(staging, { recursive: true });
}

export async function installProviders(providers) {
  while (nextBatch(MIRROR, providers).length > 0) {
    await withLock(LOCK, async () => {
      const batch = nextBatch(MIRROR, providers);
      if (batch.length > 0) await installBatch(batch);
    });
  }
}
