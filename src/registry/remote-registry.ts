import * as z from "zod";
import { UserError } from "../errors/user-error.js";
import { isHash } from "./hashes.js";
import type { Http } from "./http.js";
import type { Build, Origin } from "./origin.js";
import { isPlatform } from "./platform.js";
import type { Report } from "./progress.js";
import { verifyChecksums } from "./signature.js";
import { formatSource, normalHost, type Source } from "./source.js";
import { asFolder, linkFrom } from "./urls.js";
import { isVersion } from "./versions.js";

const Discovery = z.object({ "providers.v1": z.string().optional() });

const Versions = z.object({
  versions: z
    .array(
      z.object({ version: z.string(), platforms: z.array(z.object({ os: z.string(), arch: z.string() })).nullish() }),
    )
    .nullable(),
  warnings: z.array(z.string()).nullish(),
});

const Download = z.object({
  protocols: z.array(z.string().regex(/^\d[\d.]{0,15}$/)).nullish(),
  os: z.string(),
  arch: z.string(),
  filename: z.string(),
  download_url: z.string(),
  shasum: z.string().regex(/^[0-9a-f]{64}$/i),
  shasums_url: z.string(),
  shasums_signature_url: z.string(),
  signing_keys: z.object({ gpg_public_keys: z.array(z.object({ ascii_armor: z.string() })).nullish() }).nullish(),
  packages: z.record(z.string(), z.object({ hashes: z.array(z.string()).nullish() })).nullish(),
});

const MOST_WARNINGS = 10;

/** The `zh:` hash of each file in a SHA256SUMS document. */
function checksumsIn(document: Buffer): Map<string, string> {
  const lines = [...document.toString().matchAll(/^([0-9a-f]{64}) +\*?(\S+)\r?$/gim)];
  return new Map(lines.map(([, hash = "", name = ""]) => [name, `zh:${hash.toLowerCase()}`]));
}

/** A `host` block stands in for the whole discovery document, as with ForceHostServices in OpenTofu's cmd/tofu. */
async function configuredService(http: Http, host: string, document: URL): Promise<URL | undefined> {
  for (const { path, hosts } of await http.cliConfig()) {
    const services = [...hosts].findLast(([spelt]) => normalHost(spelt) === host)?.[1];
    if (services === undefined) continue;
    const service = services.get("providers.v1");
    if (service === undefined || !URL.canParse(service, document.href))
      throw new UserError(
        `the \`host\` block for ${host} in ${path} has no URL for "providers.v1" in its \`services\`.`,
      );
    const url = linkFrom(document, service);
    await http.shareToken(host, url.host);
    return url;
  }
  return undefined;
}

async function discover(http: Http, host: string): Promise<URL> {
  const document = new URL(`https://${host}/.well-known/terraform.json`);
  const configured = await configuredService(http, host, document);
  if (configured) return asFolder(configured);
  const found = await http.json(document, Discovery);
  const service = found?.body["providers.v1"];
  if (found === undefined || service === undefined) {
    throw new UserError(`${host} is not a provider registry: it lists no providers.v1 at /.well-known/terraform.json.`);
  }
  return asFolder(linkFrom(found.url, service));
}

/** A provider in a registry, reached by service discovery and the provider registry protocol. */
export async function remoteRegistry(http: Http, source: Source, report: Report): Promise<Origin> {
  const base = new URL(`${source.namespace}/${source.type}/`, await discover(http, source.host));
  const listing = (await http.json(new URL("versions", base), Versions))?.body;
  const listed = (listing?.versions ?? []).filter(({ version }) => isVersion(version));
  for (const warning of listing?.warnings?.slice(0, MOST_WARNINGS) ?? []) {
    const text = http
      .redact(warning)
      .slice(0, 1000)
      .replace(/[\p{Cc}\p{Cf}]+/gu, " ");
    report({ kind: "warning", message: `${source.host} says of ${formatSource(source)}: ${text}` });
  }

  async function build(version: string, platform: string): Promise<Build | undefined> {
    const found = await http.json(new URL(`${version}/download/${platform.replace("_", "/")}`, base), Download);
    if (found === undefined) return undefined;
    const { url, body } = found;
    const described = `${formatSource(source)} ${version}`;
    if (`${body.os}_${body.arch}` !== platform) {
      throw new UserError(
        `${source.host} was asked for ${described} on ${platform}, and offers another platform's build.`,
      );
    }
    if (body.protocols?.length && !body.protocols.some((protocol) => /^[56](\.|$)/.test(protocol))) {
      throw new UserError(
        `${described} speaks plugin protocol ${body.protocols.join(", ")}, and Spandrel speaks 5 and 6. Choose another version.`,
      );
    }

    const document = await http.bytes(linkFrom(url, body.shasums_url));
    const keys = (body.signing_keys?.gpg_public_keys ?? []).map((key) => key.ascii_armor);
    const signature = (): Promise<Buffer> => http.bytes(linkFrom(url, body.shasums_signature_url));
    const notice = await verifyChecksums({ host: source.host, described, document, keys, signature });
    const checksums = checksumsIn(document);
    const zh = `zh:${body.shasum.toLowerCase()}`;
    if (checksums.get(body.filename) !== zh) {
      throw new UserError(
        `the checksum that ${source.host} gives for ${described} is not the signed one, so it is refused.`,
      );
    }
    report(notice);

    // Some registries add `h1:` hashes. They are not signed, so each counts only beside a `zh:` that is.
    const signed = new Set(checksums.values());
    const vouched = Object.values(body.packages ?? {})
      .map(({ hashes }) => (hashes ?? []).filter(isHash))
      .flatMap((hashes) => (hashes.some((hash) => signed.has(hash)) ? [hashes] : []));
    const h1sOf = (lists: string[][]): string[] => lists.flat().filter((hash) => hash.startsWith("h1:"));
    return {
      location: {
        kind: "download",
        saveAs: (path) => http.download(linkFrom(url, body.download_url), path, described),
      },
      promised: [zh, ...h1sOf(vouched.filter((hashes) => hashes.includes(zh)))],
      otherHashes: async () => [...signed, ...h1sOf(vouched.filter((hashes) => !hashes.includes(zh)))],
    };
  }

  return {
    name: `the registry ${source.host}`,
    versions: async () => listed.map(({ version }) => version),
    release: async (version) => ({
      platforms: (listed.find((item) => item.version === version)?.platforms ?? [])
        .map(({ os, arch }) => `${os}_${arch}`)
        .filter(isPlatform),
      build: (platform) => build(version, platform),
    }),
    neighbours: async () => [],
  };
}
