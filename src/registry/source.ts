import { UserError } from "../errors/user-error.js";

/** A provider's address. Every part is in lower case and safe as a folder name and in a URL. */
export interface Source {
  /** With its port, unless that is 443. */
  readonly host: string;
  readonly namespace: string;
  readonly type: string;
  /** False where `host` is only the default. */
  readonly hostSpelt: boolean;
}

const DEFAULT_HOST = "registry.opentofu.org";
const FALLBACK_HOST = "registry.terraform.io";
const NAME = /^[a-z0-9](?:[a-z0-9_-]{0,126}[a-z0-9])?$/;
const HOST = /^[a-z0-9][a-z0-9-]{0,62}(?:\.[a-z0-9][a-z0-9-]{0,62}){0,15}(?::\d+)?$/;
const REPOSITORY_PREFIX = "terraform-provider-";

/** A host name in the form in which hosts are compared: lower case, punycode, no `:443`. */
export function normalHost(text: string): string | undefined {
  if (/[\s/\\@?#%]/.test(text) || !URL.canParse(`https://${text}`)) return undefined;
  const { host } = new URL(`https://${text}`);
  return HOST.test(host) ? host : undefined;
}

/** Reads `[HOST/]NAMESPACE/TYPE`. */
export function parseSource(text: string): Source {
  const refuse = (advice: string): never => {
    // A pasted URL may hold a password.
    throw new UserError(`\`${text.replace(/[^/]*:[^/]*@/, "").slice(0, 200)}\` is not a provider source. ${advice}`);
  };
  const parts = text.toLowerCase().split("/");
  const [type = "", namespace, spelt] = parts.toReversed();
  if (namespace === undefined || parts.length > 3) {
    const example = parts.length === 1 && NAME.test(type) ? type : "random";
    return refuse(`Write NAMESPACE/TYPE or HOST/NAMESPACE/TYPE, such as \`hashicorp/${example}\`.`);
  }
  if (type.includes("@")) return refuse("Give the version apart from the source.");
  if (!NAME.test(namespace) || !NAME.test(type)) {
    return refuse("A namespace and a type are up to 128 letters and digits, with `-` or `_` between them.");
  }
  if (type.startsWith(REPOSITORY_PREFIX)) {
    return refuse(`Did you mean \`${parts.with(-1, type.slice(REPOSITORY_PREFIX.length)).join("/")}\`?`);
  }
  const host = spelt === undefined ? DEFAULT_HOST : normalHost(spelt);
  if (host === undefined) return refuse("Its first part must be a host name, with a port if need be.");
  return { host, namespace, type, hostSpelt: spelt !== undefined };
}

/** The text that `parseSource` reads back as the same source: the host shows only if it was spelt. */
export function formatSource(source: Source): string {
  return `${source.hostSpelt ? `${source.host}/` : ""}${source.namespace}/${source.type}`;
}

/** The hosts under which a mirror may keep this provider, in the order to try them. */
export function mirrorHosts(source: Source): readonly string[] {
  return source.hostSpelt ? [source.host] : [source.host, FALLBACK_HOST];
}
