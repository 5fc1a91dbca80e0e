// The engine stores what `Check` returns even when nothing else changes, and shows no input whose name starts with `__`.
import { IGNORED_KEY } from "../../projection/ignored.js";
import { type PropertyMap, reveal } from "../../projection/property-value.js";

const URN_KEY = "__urn";

function textAt(inputs: PropertyMap, key: string): string | undefined {
  const value = reveal(inputs.get(key) ?? null);
  return typeof value === "string" ? value : undefined;
}

/** A provider is not told of an alias, so the inputs remember the URN that they were checked under. */
export const withUrn = (inputs: PropertyMap, urn: string): PropertyMap => new Map(inputs).set(URN_KEY, urn);

export const storedUrn = (inputs: PropertyMap): string | undefined => textAt(inputs, URN_KEY);

/** The `ignoreChanges` option as the generated SDK noted it. Pulumi 3.125 passes none when it asks about a dependent. */
export const notedIgnores = (inputs: PropertyMap): string[] => textAt(inputs, IGNORED_KEY)?.split("\n") ?? [];
