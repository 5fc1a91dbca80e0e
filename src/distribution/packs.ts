// The packs of the Spandrel that is running, by their paths in packs/. A pack's parts lie in a folder of its name.
import { readdirSync, readFileSync } from "node:fs";

/** The JSON of each `ParsedPack`. The builds define it, by scripts/packs.mjs; the source, as tests import it, has none. */
declare const BUNDLED_PACKS: Record<string, string> | undefined;

/** The line of a key or an item, and the same for what is inside it. */
export type Lines = readonly [line: number, inside?: { readonly [step: string | number]: Lines }];

export interface ParsedPack {
  readonly data: unknown;
  readonly lines: Lines;
}

const folder = (): URL => new URL("../../packs/", import.meta.url);

export function shippedPacks(): string[] {
  if (typeof BUNDLED_PACKS !== "undefined") return Object.keys(BUNDLED_PACKS);
  return readdirSync(folder(), { recursive: true, encoding: "utf8" }).filter((name) =>
    /^(?!examples).*\.yaml$/.test(name),
  );
}

/** One of `shippedPacks`: as a build has parsed it, or else its text. */
export function readPack(name: string): ParsedPack | string {
  if (typeof BUNDLED_PACKS !== "undefined") return JSON.parse(BUNDLED_PACKS[name] ?? "");
  return readFileSync(new URL(name, folder()), "utf8");
}

/** The line at a path, or else of the nearest key or item above it. */
export function lineIn([line, inside]: Lines, [step, ...rest]: readonly (string | number)[]): number {
  const below = step === undefined ? undefined : inside?.[step];
  return below ? lineIn(below, rest) : line;
}
