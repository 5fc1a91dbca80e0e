// Provider releases, and a registry and mirrors that serve them.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import * as pgp from "openpgp";
import yazl from "yazl";
import { type Server, startServer } from "./registry-server.js";
import { PLATFORM, providerBinary } from "./tools.js";

/** A platform that is never the one under test. */
export const OTHER_PLATFORM = "freebsd_arm";

export interface Release {
  /** `namespace/type`. */
  name: string;
  version: string;
  /** By platform. */
  zips: Record<string, Buffer>;
}

export const sha256 = (bytes: Uint8Array | string): string => createHash("sha256").update(bytes).digest("hex");

/** A name that ends in `/` is a folder. */
export function zipOf(files: Record<string, Buffer | string>, mode = 0o100755): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  const mtime = new Date(2020, 0, 1);
  for (const [name, content] of Object.entries(files)) {
    if (name.endsWith("/")) zip.addEmptyDirectory(name, { mtime });
    else zip.addBuffer(Buffer.from(content), name, { mode, mtime, compressionLevel: 1 });
  }
  zip.end();
  return buffer(zip.outputStream);
}

/** A few bytes in a provider's place, for tests that never start it. The file holds `VERSION PLATFORM`. */
export async function smallRelease(name: string, version: string, platforms = [PLATFORM, OTHER_PLATFORM]) {
  const file = `terraform-provider-${basename(name)}_v${version}`;
  const zips: Release["zips"] = {};
  for (const platform of platforms) zips[platform] = await zipOf({ [file]: `${version} ${platform}` });
  return { name, version, zips };
}

/** A real provider as `hashicorp/TYPE`, with a stand-in for `OTHER_PLATFORM`. Zipping takes about a second. */
export async function realRelease(type: string, version?: string): Promise<Release> {
  const binary = providerBinary(type, version);
  const release = await smallRelease(`hashicorp/${type}`, binary.split("_v").at(-1) as string, [OTHER_PLATFORM]);
  release.zips[PLATFORM] = await zipOf({ [basename(binary)]: readFileSync(binary), "LICENSE.txt": "A licence.\n" });
  return release;
}

const prefixOf = ({ name, version }: Release): string => `terraform-provider-${basename(name)}_${version}`;
const zipName = (release: Release, platform: string): string => `${prefixOf(release)}_${platform}.zip`;

/** Where both kinds of server keep a zip. */
export const zipPath = (release: Release, platform = PLATFORM): string => `/files/${zipName(release, platform)}`;
export const sumsPath = (release: Release): string => `/files/${prefixOf(release)}_SHA256SUMS`;
export const downloadPath = ({ name, version }: Release, platform = PLATFORM): string =>
  `/v1/providers/${name}/${version}/download/${platform.replace("_", "/")}`;

export async function signingKey(options: { date?: Date; keyExpirationTime?: number; type?: "rsa" } = {}) {
  const userIDs = [{ name: "Spandrel test key" }];
  return (await pgp.generateKey({ userIDs, rsaBits: 2048, subkeys: [], format: "object", ...options })).privateKey;
}

export async function sign(document: Buffer, key: pgp.PrivateKey): Promise<Buffer> {
  const message = await pgp.createMessage({ binary: document });
  const date = key.getCreationTime();
  return Buffer.from(await pgp.sign({ message, signingKeys: key, detached: true, format: "binary", date }));
}

/** A registry over https. Its providers' sources are `${server.host}/${release.name}`. */
export async function startRegistry(releases: Release[], signer?: pgp.PrivateKey): Promise<Server> {
  const key = signer ?? (await signingKey());
  const publicKey = { key_id: key.getKeyID().toHex().toUpperCase(), ascii_armor: key.toPublic().armor() };
  const server = await startServer();
  const { routes } = server;
  routes.set("/.well-known/terraform.json", { "providers.v1": "/v1/providers/" });
  for (const release of releases) {
    const builds = Object.entries(release.zips).map(([platform, zip]) => {
      const [os, arch] = platform.split("_");
      return { platform, zip, os, arch, shasum: sha256(zip), filename: zipName(release, platform) };
    });
    const sums = Buffer.from(builds.map(({ shasum, filename }) => `${shasum}  ${filename}\n`).join(""));
    routes.set(sumsPath(release), sums).set(`${sumsPath(release)}.sig`, await sign(sums, key));
    for (const { platform, zip, ...build } of builds) {
      routes.set(zipPath(release, platform), zip).set(downloadPath(release, platform), {
        ...build,
        protocols: ["5.0"],
        download_url: zipPath(release, platform),
        shasums_url: sumsPath(release),
        shasums_signature_url: `${server.url}${sumsPath(release)}.sig`,
        signing_keys: { gpg_public_keys: [publicKey] },
      });
    }
    const path = `/v1/providers/${release.name}/versions`;
    const earlier = (routes.get(path) as { versions: unknown[] } | undefined)?.versions ?? [];
    const platforms = builds.map(({ os, arch }) => ({ os, arch }));
    routes.set(path, { versions: [...earlier, { version: release.version, protocols: ["5.0"], platforms }] });
  }
  return server;
}

/** A network mirror at `${server.url}/mirror/`. It lists `zh:` hashes, unless `hashesOf` says otherwise. */
export async function startNetworkMirror(
  releases: Release[],
  { scheme = "https" as "http" | "https", host = "registry.opentofu.org", hashesOf = zhOf } = {},
): Promise<Server> {
  const server = await startServer(scheme);
  for (const release of releases) {
    const folder = `/mirror/${host}/${release.name}`;
    const archives: Record<string, unknown> = {};
    for (const [platform, zip] of Object.entries(release.zips)) {
      server.routes.set(zipPath(release, platform), zip);
      archives[platform] = { url: `../../../..${zipPath(release, platform)}`, hashes: hashesOf(zip) };
    }
    const versions = releases.filter(({ name }) => name === release.name).map(({ version }) => [version, {}]);
    server.routes.set(`${folder}/index.json`, { versions: Object.fromEntries(versions) });
    server.routes.set(`${folder}/${release.version}.json`, { archives });
  }
  return server;
}

export const zhOf = (zip: Buffer): string[] => [`zh:${sha256(zip)}`];

export function writePackedMirror(root: string, releases: Release[], host = "registry.opentofu.org"): string {
  for (const release of releases) {
    const folder = join(root, host, release.name);
    mkdirSync(folder, { recursive: true });
    for (const [platform, zip] of Object.entries(release.zips))
      writeFileSync(join(folder, zipName(release, platform)), zip);
  }
  return root;
}
