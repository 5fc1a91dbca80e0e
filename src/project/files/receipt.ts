import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { receiptFile } from "../../layout/names.js";
import type { ProviderSpec } from "./config.js";
import type { LockEntry } from "./lock.js";

const receiptSchema = z.object({
  binary: z.string(),
  sha256: z.string(),
  hashes: z.optional(z.array(z.string())),
  installedFrom: z.string(),
});

/** What `install` verified on this machine, so that a plugin starts without a registry or a mirror. */
export type Receipt = z.infer<typeof receiptSchema>;

/** Changes with anything that an installation was made from. */
export function fingerprint(spec: ProviderSpec, entry: LockEntry): string {
  const byKey = (_: string, value: unknown): unknown =>
    typeof value === "object" && value !== null
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return createHash("sha256")
    .update(JSON.stringify([spec, entry], byKey))
    .digest("hex");
}

/** Undefined if it is missing or damaged: `install` mends both. */
export function readReceipt(dir: string, name: string): Receipt | undefined {
  try {
    return receiptSchema.parse(JSON.parse(readFileSync(join(dir, receiptFile(name)), "utf8")));
  } catch {
    return undefined;
  }
}
