import { createHash, randomBytes } from "node:crypto";
import { UserError } from "../../errors/user-error.js";
import { isArray, type PropertyMap, reveal } from "../../projection/property-value.js";
import { generatesName } from "../../projection/resource-shape.js";
import type { Block } from "../../schema/model.js";
import { parseUrn } from "../../text/urn.js";
import type { Pattern } from "../../values/path.js";
import { childAt, isEmpty, isUnknown, type Value } from "../../values/value.js";
import { hasGoBridgeName } from "../state/go-bridge.js";
import { storedUrn } from "./hidden-inputs.js";
import type { Resource } from "./resource.js";

/** The input that lists the inputs which Spandrel filled in. Pulumi's own bridge uses the same key. */
const DEFAULTS_KEY = "__defaults";
const SUFFIX_LENGTH = 7;

/** What `pulumi:autonaming` says of one resource. The engine has filled in the pattern. */
export type Autonaming = { readonly name: string } | "disabled";

export function hasGeneratedName(inputs: PropertyMap): boolean {
  const defaults = inputs.get(DEFAULTS_KEY) ?? null;
  return isArray(defaults) && defaults.includes("name");
}

function hasOptionalName({ fields }: Block): boolean {
  const name = fields.get("name");
  return name?.optional === true && name.type.kind === "string";
}

function defaultName(urn: string, seed: Uint8Array): string {
  const hash = createHash("sha256").update(seed.length > 0 ? seed : randomBytes(32));
  return `${parseUrn(urn).name}-${hash.digest("hex").slice(0, SUFFIX_LENGTH)}`;
}

/** The inputs with a name, if they need one. The engine passes no `olds` for a replacement, which thus gets a new one. */
export function withName(
  { shape: { block }, urn }: Resource,
  olds: PropertyMap,
  news: PropertyMap,
  seed: Uint8Array,
  autonaming: Autonaming | undefined,
): PropertyMap {
  const isSet = (name: string): boolean => reveal(news.get(name) ?? null) !== null;
  if (isSet("name")) return news;
  const configured = typeof autonaming === "object" ? autonaming.name : undefined;
  let name = olds.get("name");
  if (generatesName(block)) {
    if (name === undefined && autonaming === "disabled")
      throw new UserError("name: missing required property, and `pulumi:autonaming` is disabled for this resource.");
    name ??= configured ?? defaultName(urn, seed);
  } else if (!hasOptionalName(block) || isSet("namePrefix")) return news;
  // Inputs without a URN are from Pulumi's any-provider bridge, or from Spandrel 0.1.
  else if (storedUrn(olds) === undefined && name !== undefined && (hasGoBridgeName(olds) || autonaming !== undefined))
    return new Map(news).set("name", name).set(DEFAULTS_KEY, ["name"]);
  else if (!hasGeneratedName(olds)) name = olds.size === 0 ? configured : undefined;
  return name === undefined ? news : new Map(news).set("name", name).set(DEFAULTS_KEY, ["name"]);
}

/**
 * An optional name that Spandrel filled in never changes a stored object. `Check` cannot tell a new resource from an
 * old one that had no inputs at all, and names both.
 */
export const ignoredName = (block: Block, inputs: PropertyMap): Pattern[] =>
  hasOptionalName(block) && hasGeneratedName(inputs) ? [["name"]] : [];

/** How `id.UniqueId` ends in SDKv2 (helper/id/id.go): a time of 18 digits, and a counter. */
const UNIQUE_SUFFIX = /\d{18}[0-9a-f]{8}$/;

/** Whether the provider made up the object's name, and so will make another. `created` is the plan of its successor. */
export function isNamedByProvider(block: Block, state: Value, config: Value, created: Value): boolean {
  return [...block.fields.values()].some(({ name, optional, computed }) => {
    const value = childAt(state, name);
    if (!optional || !computed || typeof value !== "string" || isEmpty(value) || childAt(config, name) !== null)
      return false;
    // Another attribute may only repeat the name of a parent.
    const isName = name === "name" || block.fields.has(`${name}_prefix`);
    return isName && (UNIQUE_SUFFIX.test(value) || isUnknown(childAt(created, name)));
  });
}
