import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import type { Stored } from "../../lifecycle/stored.js";
import { type PropertyMap, type PropertyValue, reveal, secret } from "../../projection/property-value.js";

/** The output that holds the record. Pulumi shows no output whose name starts with `__`. */
export const RECORD_KEY = "__spandrel";
const FORMAT = 1;

/** The truth about a resource, of which its other outputs are a view. */
export interface StateRecord {
  /** The Terraform type. */
  readonly type: string;
  readonly stored: Stored;
  /** Its create failed halfway, so the next run replaces it. */
  readonly tainted: boolean;
  /** The top-level fields that a refresh has found changed since the last apply. */
  readonly drifted: readonly string[];
  /** The start of the hash of a provider binary that has been seen to upgrade this state to itself. */
  readonly stableUnder?: string | undefined;
}

const anyFormat = z.object({ format: z.number() });
const versioned = z.object({ version: z.int().check(z.gte(0)), json: z.string() });

const recordJson = z.object({
  format: z.literal(FORMAT),
  type: z.string(),
  state: versioned,
  private: z.optional(z.base64()),
  identity: z.optional(versioned),
  tainted: z.optional(z.boolean()),
  drifted: z.optional(z.array(z.string())),
  stableUnder: z.optional(z.string()),
});

export function writeRecord({ type, stored, tainted, drifted, stableUnder }: StateRecord): PropertyValue {
  const json: z.infer<typeof recordJson> = {
    format: FORMAT,
    type,
    state: stored.state,
    private: Buffer.from(stored.privateBytes).toString("base64") || undefined,
    identity: stored.identity,
    tainted: tainted || undefined,
    drifted: drifted.length > 0 ? [...drifted] : undefined,
    stableUnder,
  };
  return secret(JSON.stringify(json));
}

function parse(text: PropertyValue): unknown {
  try {
    return typeof text === "string" ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

export function readRecord(outputs: PropertyMap): StateRecord {
  if (!outputs.has(RECORD_KEY)) {
    throw new UserError(
      "the stack's state for this resource was not written by Spandrel, so nothing was sent to the provider. To move it over, " +
        "take it out of the state with `pulumi state delete` and import it; to keep its plugin, use `spandrel wrap`.",
    );
  }
  const raw = parse(reveal(outputs.get(RECORD_KEY) ?? null));
  const format = anyFormat.safeParse(raw).data?.format ?? FORMAT;
  if (format > FORMAT) {
    throw new UserError(
      `this resource's state is in format ${format}, from a newer Spandrel; this one reads format ${FORMAT}. Upgrade Spandrel.`,
    );
  }
  const { data } = recordJson.safeParse(raw);
  if (!data) {
    throw new UserError(
      `this resource's \`${RECORD_KEY}\` output is damaged. Restore the stack's state from its history, or import the resource again.`,
    );
  }
  const stored = {
    state: data.state,
    privateBytes: Buffer.from(data.private ?? "", "base64"),
    identity: data.identity,
  };
  const { type, tainted = false, drifted = [], stableUnder } = data;
  return { type, stored, tainted, drifted, ...(stableUnder !== undefined && { stableUnder }) };
}
