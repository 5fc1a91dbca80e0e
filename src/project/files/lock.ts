import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import { LOCK_FILE } from "../../layout/names.js";
import { isVersion, satisfies } from "../../registry/versions.js";
import { checkYaml } from "../../yaml/read.js";
import { emptyFile, readText, type TextFile, withLineEndingsOf } from "../../yaml/text.js";
import type { ProviderSpec } from "./config.js";
import { whyInvalidName } from "./name.js";

/** Format 2 adds `types`. A lock without them is written as format 1, which every release reads. */
const FORMAT = 2;
const HEADER = "# Written by Spandrel. Commit this file.\n";

/** Marks the hash of a binary given by its path. Packages have Terraform's `h1:` and `zh:`. */
export const BINARY_HASH = "sha256:";

const keptForms = z.record(z.string(), z.enum(["single", "many"])).check(
  z.refine((forms) => {
    const counts = Object.values(forms);
    return counts.length > 0 && new Set(counts).size === counts.length;
  }, "must have one or two names, at most one `single` and one `many`."),
);

/** A merge of two branches may give one name to two fields, whose values would then be mixed up. */
const keptNames = z.record(z.string(), keptForms).check(({ value, issues }) => {
  const owners = new Map<string, string>();
  for (const [place, forms] of Object.entries(value)) {
    for (const name of Object.keys(forms)) {
      const key = `${place.slice(0, place.lastIndexOf(".") + 1)}${name}`;
      const message = `has the name \`${name}\`, which ${owners.get(key)} has too.`;
      if (owners.has(key)) issues.push({ code: "custom", input: forms, path: [place], message });
      owners.set(key, place);
    }
  }
});

const entrySchema = z.strictObject({
  source: z.string(),
  version: z.string().check(z.refine(isVersion, "must be one exact version.")),
  hashes: z.array(z.string()).check(z.minLength(1)),
  names: z.optional(keptNames),
  types: z.optional(z.record(z.string(), z.string().check(z.regex(/^[A-Za-z_]\w*$/, "must be the name of a type.")))),
});

const providerName = z.string().check(z.refine((name) => whyInvalidName(name) === undefined));

const lockSchema = z.strictObject({
  format: z.enum(["1", "2"]),
  providers: z.record(providerName, entrySchema, {
    error: (issue) => (issue.input === undefined ? "is missing." : "is not a provider's entry."),
  }),
});

export type LockEntry = Readonly<z.infer<typeof entrySchema>>;

/** Whether an entry holds names from earlier versions, which cannot be worked out again. */
export const keepsNames = ({ names, types }: LockEntry): boolean => names !== undefined || types !== undefined;

export interface Lock {
  /** Empty if there is none yet. */
  readonly file: TextFile;
  readonly providers: ReadonlyMap<string, LockEntry>;
}

const RESTORE = "Restore the lock from version control: the property names that it keeps cannot be worked out again.";

export function readLock(dir: string): Lock {
  const path = join(dir, LOCK_FILE);
  const file = readText(path);
  if (file === undefined) return { file: emptyFile(path), providers: new Map() };
  if (file.text.trim() === "")
    throw new UserError(`${file.name} is empty, and so is damaged.\n  ${RESTORE} To start afresh, delete it.`);
  if (/^<{7} /m.test(file.text)) {
    throw new UserError(`${file.name} has an unresolved merge conflict. Resolve it, then run \`spandrel install\`.`);
  }
  // Looked for before parsing, since a newer format may be laid out in any way.
  const format = Number(/^format: *(\d+)/m.exec(file.text)?.[1]);
  if (format > FORMAT) {
    throw new UserError(
      `${file.name} has format ${format}, from a newer Spandrel; this one reads format ${FORMAT}. Update Spandrel.`,
    );
  }
  try {
    return { file, providers: new Map(Object.entries(checkYaml(file, lockSchema).data.providers)) };
  } catch (error) {
    throw error instanceof UserError ? new UserError(`${error.message}\n  The lock is damaged. ${RESTORE}`) : error;
  }
}

/** The lock's file with these entries. It stays as it is, byte for byte, if it has them already. */
export function lockFileWith({ file, providers: before }: Lock, providers: ReadonlyMap<string, LockEntry>): TextFile {
  if (isDeepStrictEqual(before, providers)) return file;
  const sorted = Object.fromEntries([...providers].sort(([a], [b]) => (a < b ? -1 : 1)));
  const format = [...providers.values()].some(({ types }) => types !== undefined) ? FORMAT : 1;
  const body = stringify({ format, providers: sorted }, { lineWidth: 0, aliasDuplicateObjects: false });
  return { ...file, text: withLineEndingsOf(file.text, HEADER + body) };
}

/** How a lock entry fails to match what `spandrel.yaml` asks for, if it does. */
export function disagreement(spec: ProviderSpec, entry: LockEntry | undefined): string | undefined {
  if (entry === undefined) return `${spec.name} is not locked`;
  if (entry.source !== spec.source) return `${spec.name} is locked to ${entry.source}, not ${spec.source}`;
  if (spec.version !== undefined && !satisfies(entry.version, spec.version)) {
    return `${spec.name} is locked at ${entry.version}, which does not match \`${spec.version}\``;
  }
  const byPath = entry.hashes.some((hash) => hash.startsWith(BINARY_HASH));
  if (byPath === (spec.path !== undefined)) return undefined;
  return `${spec.name} is locked to ${byPath ? "a local binary, but has no" : "a package, but has a"} \`path\``;
}
