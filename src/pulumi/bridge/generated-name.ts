import { createHash, randomBytes } from "node:crypto";
import { isArray, type PropertyMap, reveal } from "../../projection/property-value.js";
import { generatesName } from "../../projection/resource-shape.js";
import { parseUrn } from "../protocol/urn.js";
import type { Resource } from "./resource.js";

/** The input that lists the inputs which Spandrel filled in. Pulumi's own bridge uses the same key. */
const DEFAULTS_KEY = "__defaults";
const SUFFIX_LENGTH = 7;

export function hasGeneratedName(inputs: PropertyMap): boolean {
  const defaults = inputs.get(DEFAULTS_KEY) ?? null;
  return isArray(defaults) && defaults.includes("name");
}

/** The inputs with a name, if they need one. The engine passes no `olds` for a replacement, which thus gets a new one. */
export function withName(
  { shape, urn }: Resource,
  olds: PropertyMap,
  news: PropertyMap,
  seed: Uint8Array,
): PropertyMap {
  if (!generatesName(shape.block) || reveal(news.get("name") ?? null) !== null) return news;
  const suffix = createHash("sha256")
    .update(seed.length > 0 ? seed : randomBytes(32))
    .digest("hex")
    .slice(0, SUFFIX_LENGTH);
  return new Map(news).set("name", olds.get("name") ?? `${parseUrn(urn).name}-${suffix}`).set(DEFAULTS_KEY, ["name"]);
}
