import { UserError } from "../../errors/user-error.js";
import { keepNames } from "../../projection/carry-names.js";
import type { Choice } from "../../projection/kept-names.js";
import { type Package, projectPackage } from "../../projection/package.js";
import { keptNamesOf } from "../../projection/places.js";
import type { Obtained } from "../../registry/obtain.js";
import type { Report } from "../../registry/progress.js";
import type { ProviderSchema } from "../../schema/model.js";
import { keepTypeNames, splitWarning } from "../../sdk/type-names.js";
import type { ProviderSpec } from "../files/config.js";
import { BINARY_HASH, type LockEntry } from "../files/lock.js";
import type { Project } from "../files/project.js";
import { installedAs } from "./installed.js";
import { previousSchema } from "./previous-schema.js";

/** A provider version that is about to be locked. */
export interface Candidate extends Obtained {
  /** The schema of the version that it follows, where the caller has it already. */
  readonly follows?: ProviderSchema;
}

/** A locked version with all of its names, also those that `shapes:` retires: state and history still hold them. */
export function withEveryName({ name, shapes }: ProviderSpec, entry: LockEntry, schema: ProviderSchema): Package {
  const both = Object.fromEntries(Object.keys(shapes).map((place): [string, Choice] => [place, "both"]));
  return projectPackage({ name, version: entry.version, schema, kept: keptNamesOf(entry.names ?? {}, both) });
}

export function unreadablePrevious({ name, path }: ProviderSpec, previous: LockEntry, cause: UserError): UserError {
  return new UserError(
    `to keep its property names working, Spandrel needs the schema of ${name} ${previous.version}, but ${cause.message}\n` +
      `  Nothing was changed. Make that version available, or run \`spandrel upgrade ${name} VERSION${path ? " --path BINARY" : ""} --from FILE\`\n` +
      "  with its binary or its `providers schema -json`.",
  );
}

/** The one place where a provider's old lock entry becomes its new one, whichever command moves it. */
export async function nextEntry(
  project: Project,
  spec: ProviderSpec,
  { version, hashes, follows }: Candidate,
  schema: ProviderSchema,
  report: Report,
): Promise<LockEntry> {
  const bare = { source: spec.source, version, hashes: [...hashes] };
  const previous = project.lock.providers.get(spec.name);
  if (previous === undefined) return bare;
  const sameBytes = previous.hashes.some((hash) => hashes.includes(hash));
  if (sameBytes && follows === undefined) return { ...previous, ...bare };

  const before =
    follows ??
    (await previousSchema(project, spec.name, previous, report).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      // Each member of a team builds a local provider for themselves, and never had the others' builds.
      const rebuilt = previous.version === version && previous.hashes.some((hash) => hash.startsWith(BINARY_HASH));
      if (!rebuilt) throw unreadablePrevious(spec, previous, error);
    }));
  if (!before) {
    const message = `the build of ${spec.name} that was locked is not on this machine, so this one is taken to have the same schema.`;
    report({ kind: "warning", message });
    return { ...previous, ...bare };
  }
  const names = keepNames(withEveryName(spec, previous, before), projectPackage({ name: spec.name, version, schema }));
  const entry = Object.keys(names).length > 0 ? { ...bare, names } : bare;
  const { types, split } = keepTypeNames(
    projectPackage({ ...installedAs(spec, previous, ""), schema: before }),
    projectPackage({ ...installedAs(spec, entry, ""), schema }),
  );
  if (split.length > 0) report({ kind: "warning", message: splitWarning(spec.name, split) });
  return Object.keys(types).length > 0 ? { ...entry, types } : entry;
}
