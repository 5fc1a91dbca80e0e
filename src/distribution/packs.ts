import { readdirSync, readFileSync } from "node:fs";

/** The text of each file in packs/, by name. The builds define it; the source, as tests import it, has none. */
declare const BUNDLED_PACKS: Record<string, string> | undefined;

/** The text of each pack of the Spandrel that is running, by file name. The single executable has no folder of them. */
export function shippedPacks(): ReadonlyMap<string, string> {
  if (typeof BUNDLED_PACKS !== "undefined") return new Map(Object.entries(BUNDLED_PACKS));
  const folder = new URL("../../packs/", import.meta.url);
  const names = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  return new Map(names.map((name) => [name, readFileSync(new URL(name, folder), "utf8")]));
}
