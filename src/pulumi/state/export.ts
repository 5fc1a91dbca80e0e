import * as z from "zod/mini";
import { afterBanner } from "../../check/json-input.js";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { capture, type Question } from "../../process/capture.js";
import {
  COMPUTED,
  containsUnknown,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  secret,
} from "../../projection/property-value.js";
import { readLargeText } from "../../schema/dump-file.js";
import { MAX_DEPTH } from "../../values/type.js";
import { type State, stateJson } from "../preview/preview.js";
import { interpretObject } from "../protocol/struct.js";

/** Version 4 differs only in listing the features that a stack uses. */
const NEWEST_VERSION = 4;

const exportJson = z.object({
  version: z.number(),
  // Pulumi 3.125 writes null for a stack that has never been updated.
  deployment: z.nullable(z.object({ resources: z.nullish(z.array(stateJson)) })),
});

/** A resource as `pulumi stack export` writes it. */
export type Exported = State;

export const EXPORT_COMMAND = "pulumi stack export --show-secrets --file state.json";

const refusalOf =
  (name: string) =>
  (cause: string): UserError =>
    new UserError(`${name} is not a stack export: ${cause}.\n  Write one with \`${EXPORT_COMMAND}\`.`);

export async function readExport(path: string): Promise<Exported[]> {
  const text = await readLargeText(path, refusalOf(path)).catch((error: unknown) => {
    throw codeOf(error) === undefined ? error : new UserError(`cannot read ${path}: ${messageOf(error)}`);
  });
  return parseExport(text, path);
}

/** Asks Pulumi for a stack's resources, or gives why there are none to be had. `args` are flags of `stack export`. */
export async function exportStack({ program, args, env, cwd }: Question): Promise<Exported[] | UserError> {
  // These variables stand for the flags of the user's own command.
  const own = Object.entries(env).filter(([name]) => !name.startsWith("PULUMI_OPTION_"));
  const { ok, stdout, stderr } = await capture({
    program,
    args: ["stack", "export", "--non-interactive", ...args],
    env: { ...Object.fromEntries(own), PULUMI_SKIP_UPDATE_CHECK: "true" },
    cwd,
  });
  if (!ok) return new UserError(`\`pulumi stack export\` failed:\n${stderr.trim()}`);
  try {
    return parseExport(stdout, "the output of `pulumi stack export`");
  } catch (error) {
    if (error instanceof UserError) return error;
    throw error;
  }
}

export function parseExport(text: string, name: string): Exported[] {
  const refusal = refusalOf(name);
  let json: unknown;
  try {
    json = JSON.parse(afterBanner(text));
  } catch {
    // The parser's own message would quote the file.
    throw refusal(text.trim() === "" ? "it is empty" : "it is not JSON, or is cut short");
  }
  const version = z.object({ version: z.number(), deployment: z.object({}) }).safeParse(json).data?.version ?? 0;
  if (version > NEWEST_VERSION) {
    throw new UserError(
      `${name} has version ${version}; this Spandrel reads up to ${NEWEST_VERSION}. Update Spandrel.`,
    );
  }
  const { data, error } = exportJson.safeParse(json);
  if (!data) throw refusal(`its \`${error.issues[0]?.path.join(".") || "deployment"}\` is missing or malformed`);
  return data.deployment?.resources ?? [];
}

function parsePlaintext(text: PropertyValue): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    throw new UserError("a secret in its stored state is damaged");
  }
}

function toValue(json: unknown, depth: number): PropertyValue {
  if (depth > MAX_DEPTH) throw new UserError(`a stored property is nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(json)) return json.map((item) => toValue(item, depth + 1));
  if (typeof json !== "object" || json === null) return (json ?? null) as PropertyValue;
  const fields = new Map(Object.entries(json).map(([key, item]) => [key, toValue(item, depth + 1)]));
  const value = interpretObject(fields);
  if (!isSecret(value)) return value;
  const plaintext = fields.get("plaintext");
  return secret(plaintext === undefined ? COMPUTED : toValue(parsePlaintext(plaintext), depth + 1));
}

/** Stored inputs or outputs, or undefined if they hold a secret that is encrypted. */
export function storedProperties(json: unknown): PropertyMap | undefined {
  const value = toValue(json, 0);
  if (containsUnknown(value)) return undefined;
  return value instanceof Map ? value : new Map();
}
