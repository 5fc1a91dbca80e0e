import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../errors/user-error.js";
import type { Location, Origin } from "./origin.js";
import { folderHash } from "./package-folder.js";
import { isPlatform } from "./platform.js";
import type { Source } from "./source.js";
import { isVersion } from "./versions.js";

async function namesIn(folder: string): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}

/** The folders reached by `names`, in whatever case the mirror spells them (`Azure/azapi`). */
async function foldersAt(root: string, [name, ...rest]: readonly string[]): Promise<string[]> {
  if (name === undefined) return [root];
  const matches = (await namesIn(root)).filter((entry) => entry.toLowerCase() === name);
  return (await Promise.all(matches.map((entry) => foldersAt(join(root, entry), rest)))).flat();
}

interface Held {
  readonly version: string;
  readonly platform: string;
  readonly location: Location;
}

async function packagesIn(folder: string): Promise<Held[]> {
  const held: Held[] = [];
  for (const version of (await namesIn(folder)).filter(isVersion)) {
    for (const platform of (await namesIn(join(folder, version))).filter(isPlatform)) {
      held.push({ version, platform, location: { kind: "folder", path: join(folder, version, platform) } });
    }
  }
  return held;
}

/** What a folder laid out as `HOST/NAMESPACE/TYPE/` holds of a provider under one host. */
export function filesystemMirror(root: string, host: string, source: Source): Origin {
  const packages = async (): Promise<Held[]> => {
    const folders = await foldersAt(root, [host, source.namespace, source.type]);
    return (await Promise.all(folders.map(packagesIn))).flat();
  };
  return {
    name: `the mirror ${root}`,
    versions: async () => (await packages()).map((held) => held.version),
    async release(version) {
      const ofVersion = (await packages()).filter((held) => held.version === version);
      return {
        platforms: ofVersion.map((held) => held.platform),
        async build(platform) {
          const own = ofVersion.find((held) => held.platform === platform) as Held;
          const others = ofVersion.filter((held) => held.platform !== platform);
          return {
            location: own.location,
            promised: [],
            otherHashes: () => Promise.all(others.map((held) => folderHash(held.location.path))),
          };
        },
      };
    },
    async neighbours() {
      const found: string[] = [];
      for (const other of await namesIn(root)) {
        // A provider under a host that is not searched can only be reached by spelling that host.
        const prefix = source.hostSpelt || !/^registry\.(opentofu\.org|terraform\.io)$/.test(other) ? `${other}/` : "";
        for (const namespace of await namesIn(join(root, other))) {
          for (const type of await namesIn(join(root, other, namespace))) found.push(`${prefix}${namespace}/${type}`);
        }
      }
      return found;
    },
  };
}
