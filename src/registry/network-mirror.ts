import { join } from "node:path";
import * as z from "zod";
import { UserError } from "../errors/user-error.js";
import { archiveHashes } from "./archive.js";
import { hashesOfPlatforms, isHash } from "./hashes.js";
import type { Http } from "./http.js";
import { LIMITS } from "./limits.js";
import type { Origin, Release } from "./origin.js";
import { isPlatform } from "./platform.js";
import type { Report } from "./progress.js";
import { formatSource, type Source } from "./source.js";
import { withStaging } from "./staging.js";
import { asFolder, linkFrom, shownUrl } from "./urls.js";
import { isVersion } from "./versions.js";

const Index = z.object({ versions: z.record(z.string(), z.unknown()) });
const Archives = z.object({
  archives: z.record(z.string(), z.object({ url: z.string(), hashes: z.array(z.string()).nullish() })),
});

interface Listed {
  readonly platform: string;
  readonly hashes: readonly string[];
  saveAs(path: string): Promise<void>;
}

/** Where a mirror lists no hash, the only way to a lock that works on that platform is to fetch its package. */
async function hashesOf(archive: Listed): Promise<readonly string[]> {
  if (archive.hashes.length > 0) return archive.hashes;
  return withStaging(async (staging) => {
    const path = join(staging, "package.zip");
    await archive.saveAs(path);
    return archiveHashes(path, "its package");
  });
}

/** What a server that speaks the network mirror protocol holds of a provider under one host. */
export function networkMirror(http: Http, root: URL, host: string, source: Source, report: Report): Origin {
  const name = `the mirror ${shownUrl(root)}`;
  const base = new URL(`./${host}/${source.namespace}/${source.type}/`, asFolder(root));

  async function release(version: string): Promise<Release> {
    const described = `${formatSource(source)} ${version}`;
    const found = await http.json(new URL(`${version}.json`, base), Archives);
    if (found === undefined) throw new UserError(`${name} lists ${described}, but has no ${version}.json for it.`);
    const entries = Object.entries(found.body.archives).filter(([platform]) => isPlatform(platform));
    if (entries.length > LIMITS.platforms) {
      throw new UserError(`${name} lists more than ${LIMITS.platforms} platforms for ${described}.`);
    }
    const archives = entries.map(([platform, { url, hashes }]) => ({
      platform,
      hashes: (hashes ?? []).filter(isHash),
      uncheckable: Boolean(hashes?.length) && !hashes?.some(isHash),
      saveAs: (path: string) => http.download(linkFrom(found.url, url), path, `${described} (${platform})`),
    }));
    return {
      platforms: archives.map(({ platform }) => platform),
      async build(platform) {
        const own = archives.find((archive) => archive.platform === platform);
        if (own === undefined) return undefined;
        if (own.uncheckable) {
          throw new UserError(`${name} gives checksums for ${described}, but none is a well-formed h1: or zh: hash.`);
        }
        const others = archives.filter((archive) => archive !== own);
        return {
          location: { kind: "download", saveAs: own.saveAs },
          promised: own.hashes,
          otherHashes: () => hashesOfPlatforms(others, hashesOf, report),
        };
      },
    };
  }

  return {
    name,
    async versions() {
      const index = await http.json(new URL("index.json", base), Index);
      return Object.keys(index?.body.versions ?? {}).filter(isVersion);
    },
    release,
    neighbours: async () => [],
  };
}
