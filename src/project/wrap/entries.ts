// Pulumi.yaml alone records what is wrapped. The engine takes the first entry that fits, so ours go in front.
import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import { WRAPPERS_FOLDER } from "../../layout/names.js";
import { type PluginEntry, pluginsOf } from "../../layout/pulumi-file.js";
import { isVersion } from "../../registry/versions.js";
import { insertIntoList } from "../../yaml/edit.js";
import { checkYaml } from "../../yaml/read.js";
import type { TextFile } from "../../yaml/text.js";

const PLUGIN_NAME = /^[a-z0-9][\w.-]{0,127}$/i;

export const isPluginName = (name: string): boolean => PLUGIN_NAME.test(name);

export function checkPluginName(name: string): void {
  if (name === "pulumi") throw new UserError("`pulumi` is built into the engine, and has no plugin to wrap.");
  if (PLUGIN_NAME.test(name)) return;
  throw new UserError(
    `\`${name.slice(0, 200)}\` is not a plugin's name. Use the one that \`pulumi plugin ls\` shows, such as \`azure\`.`,
  );
}

/** What a launcher is told: `NAME`, or `NAME@VERSION` where its entry serves one version. */
export const subjectOf = (name: string, version: string | undefined): string => (version ? `${name}@${version}` : name);

export function wrapperEntry(name: string, version?: string): PluginEntry {
  return { name, version, folder: `${WRAPPERS_FOLDER}/${subjectOf(name, version)}` };
}

export const isWrapper = ({ name, version, folder }: PluginEntry): boolean =>
  PLUGIN_NAME.test(name) &&
  (version === undefined || isVersion(version)) &&
  folder === wrapperEntry(name, version).folder;

export const wrappersOf = (file: TextFile): PluginEntry[] => pluginsOf(file).filter(isWrapper);

export const wrappedNames = (file: TextFile): string[] => [...new Set(wrappersOf(file).map(({ name }) => name))];

export function withWrapper(file: TextFile, { name, version, folder }: PluginEntry): TextFile {
  const entries = pluginsOf(file);
  if (entries.some((entry) => entry.name === name && entry.folder === folder)) return file;
  if (version !== undefined && entries.some((entry) => entry.name === name && entry.version === version))
    throw new UserError(`${file.name} already has an entry for ${name} ${version}, and Pulumi allows only one.`);
  const rival = entries.findIndex((entry) => entry.name === name && !(isWrapper(entry) && entry.version));
  const item = { name, ...(version && { version }), path: `./${folder}` };
  return insertIntoList(file, ["plugins", "providers"], rival < 0 ? entries.length : rival, item);
}

/** An entry under `packages`. */
export interface PackageEntry {
  readonly name: string;
  /** A folder, or the last part of a plugin's address. */
  readonly source: string;
  readonly isLocal: boolean;
  readonly version: string | undefined;
}

const packagesSchema = z.looseObject({
  packages: z.optional(
    z.record(
      z.string(),
      z.union([z.string(), z.looseObject({ source: z.optional(z.string()), version: z.nullish(z.string()) })]),
    ),
  ),
});

export function packagesOf(file: TextFile): PackageEntry[] {
  return Object.entries(checkYaml(file, packagesSchema).data.packages ?? {}).map(([name, entry]) => {
    const { source = "", version } = typeof entry === "string" ? { source: entry, version: undefined } : entry;
    if (/^(\.\/|\.\.|\/)/.test(source)) return { name, source, isLocal: true, version: undefined };
    const [address = "", suffix] = source.split("@");
    const plugin = address.slice(address.lastIndexOf("/") + 1);
    return { name, source: plugin, isLocal: false, version: (version || suffix)?.replace(/^v/, "") };
  });
}
