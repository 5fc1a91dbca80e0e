import { join } from "node:path";
import { archiveHashes } from "./archive.js";
import { hashesOfPlatforms } from "./hashes.js";
import type { Origin } from "./origin.js";
import { folderHash, namesIn } from "./package-folder.js";
import { isPlatform } from "./platform.js";
import type { Report } from "./progress.js";
import type { Source } from "./source.js";
import { isVersion } from "./versions.js";

/** The folders reached by `names`, in whatever case the mirror spells them (`Azure/azapi`). */
async function foldersAt(root: string, [name, ...rest]: readonly string[]): Promise<string[]> {
  if (name === undefined) return [root];
  const matches = (await namesIn(root)).filter((entry) => entry.toLowerCase() === name);
  return (await Promise.all(matches.map((entry) => foldersAt(join(root, entry), rest)))).flat();
}

interface Held {
  readonly version: string;
  readonly platform: string;
  readonly location: { kind: "folder" | "zip"; path: string };
}

/** Unpacked packages come first, since they need no copy. */
async function packagesIn(folder: string, type: string): Promise<Held[]> {
  const names = await namesIn(folder);
  const held: Held[] = [];
  for (const version of names.filter(isVersion)) {
    for (const platform of (await namesIn(join(folder, version))).filter(isPlatform)) {
      held.push({ version, platform, location: { kind: "folder", path: join(folder, version, platform) } });
    }
  }
  for (const name of names) {
    const [, named, version = "", platform = ""] =
      /^terraform-provider-(.+)_([^_]+)_([^_]+_[^_]+)\.zip$/.exec(name) ?? [];
    if (named?.toLowerCase() === type && isVersion(version) && isPlatform(platform)) {
      held.push({ version, platform, location: { kind: "zip", path: join(folder, name) } });
    }
  }
  return held;
}

async function hashesOf({ location }: Held): Promise<readonly string[]> {
  return location.kind === "folder" ? [await folderHash(location.path)] : archiveHashes(location.path, location.path);
}

/** What a folder laid out as `HOST/NAMESPACE/TYPE/` holds of a provider under one host. */
export function filesystemMirror(root: string, host: string, source: Source, report: Report): Origin {
  const packages = async (): Promise<Held[]> => {
    const folders = await foldersAt(root, [host, source.namespace, source.type]);
    return (await Promise.all(folders.map((folder) => packagesIn(folder, source.type)))).flat();
  };
  return {
    name: `the mirror ${root}`,
    versions: async () => (await packages()).map((held) => held.version),
    async release(version) {
      const ofVersion = (await packages()).filter((held) => held.version === version);
      return {
        platforms: ofVersion.map((held) => held.platform),
        async build(platform) {
          const own = ofVersion.find((held) => held.platform === platform);
          if (own === undefined) return undefined;
          const others = ofVersion.filter((held) => held.platform !== platform);
          return {
            location: own.location,
            promised: [],
            otherHashes: () => hashesOfPlatforms(others, hashesOf, report),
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
