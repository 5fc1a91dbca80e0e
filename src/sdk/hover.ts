// What an editor shows for a member or a property. Rules are written in Terraform's names, so each gives its own.
import type { Member, Package } from "../projection/package.js";
import type { Property } from "../projection/shape.js";
import { parseSource } from "../registry/source.js";

const PAGES = {
  resource: { terraform: "resources", opentofu: "resources" },
  "data source": { terraform: "data-sources", opentofu: "datasources" },
  function: { terraform: "functions", opentofu: "functions" },
} as const;

export type MemberKind = keyof typeof PAGES;

/** Also what `encodeURIComponent` leaves, since `*` could end a comment and `)` a link. */
const inUrl = (text: string): string =>
  Buffer.from(text)
    .toString("latin1")
    .replace(/[^\w.-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`);

/** A provider may put any character in a name. */
const asCode = (name: string): string => `\`${/^[\p{L}\p{N}_. -]+$/u.test(name) ? name : inUrl(name)}\``;

/** Only the two public registries have pages at a known place. */
function pageOf({ source, version }: Package, kind?: MemberKind, name = ""): string | undefined {
  if (source === undefined) return undefined;
  const { host, hostSpelt, namespace, type } = parseSource(source);
  // `add --path` gives this namespace to a provider that was never published.
  if (namespace === "local") return undefined;
  const slug = inUrl(kind === "function" ? name : name.slice(name.indexOf("_") + 1));
  const below = (registry: "terraform" | "opentofu"): string => (kind ? `/docs/${PAGES[kind][registry]}/${slug}` : "");
  if (!hostSpelt || host === "registry.terraform.io")
    return `https://registry.terraform.io/providers/${namespace}/${type}/${inUrl(version)}${below("terraform") || "/docs"}`;
  if (host !== "registry.opentofu.org") return undefined;
  return `https://search.opentofu.org/provider/${namespace}/${type}/v${inUrl(version)}${below("opentofu")}`;
}

const paragraphs = (...texts: (string | undefined)[]): string =>
  texts.flatMap((text) => text?.trim() || []).join("\n\n");

export const memberHover = (pkg: Package, kind: MemberKind, { type }: Member<unknown>, description: string): string =>
  paragraphs(description, `Terraform ${kind}: ${asCode(type)}`, pageOf(pkg, kind, type));

export const providerHover = (pkg: Package, otherwise: string): string =>
  paragraphs(pkg.config.block.description || otherwise, pageOf(pkg));

export const propertyHover = ({ field }: Property): string =>
  paragraphs(field.description, `Terraform name: ${asCode(field.name)}`);

export const TERRAFORM_ID_HOVER = "The object's current ID, also where an update has changed it.";
