import { join, posix } from "node:path";
import * as z from "zod/mini";
import { UserError } from "../errors/user-error.js";
import { editYaml } from "../yaml/edit.js";
import { checkYaml } from "../yaml/read.js";
import { readText, type TextFile } from "../yaml/text.js";
import { PULUMI_FILES } from "./names.js";

// The rest of the file is for Pulumi to check.
const pulumiSchema = z.looseObject({
  runtime: z.optional(z.union([z.string(), z.looseObject({ name: z.string() })])),
  plugins: z.optional(
    z.looseObject({
      providers: z.nullish(
        z.array(z.looseObject({ name: z.string(), path: z.nullish(z.string()), version: z.nullish(z.string()) })),
      ),
    }),
  ),
});

export interface PluginEntry {
  readonly name: string;
  /** Without a leading `./` or a final slash. */
  readonly folder: string;
  /** With one, the entry serves that version alone. */
  readonly version?: string | undefined;
}

export const readPulumiFile = (dir: string): TextFile | undefined =>
  PULUMI_FILES.map((name) => readText(join(dir, name))).find(Boolean);

export function runtimeOf(file: TextFile): string | undefined {
  const { runtime } = checkYaml(file, pulumiSchema).data;
  return typeof runtime === "object" ? runtime.name : runtime;
}

/** The project's name, and the folder or file of its program. */
export function settingsOf(file: TextFile): { name: string | undefined; main: string | undefined } {
  const { name, main } = checkYaml(file, pulumiSchema).data;
  return { name: typeof name === "string" ? name : undefined, main: typeof main === "string" ? main : undefined };
}

/** The entries under `plugins.providers`. */
export function pluginsOf(file: TextFile): PluginEntry[] {
  return (checkYaml(file, pulumiSchema).data.plugins?.providers ?? []).map(({ name, path, version }) => ({
    name,
    version: version || undefined,
    folder: posix.join((path ?? "").replaceAll("\\", "/"), ".").replace(/\/$/, ""),
  }));
}

/** Registers a plugin. The entry has no version, so that it serves resources of every version. */
export function withPlugin(file: TextFile, { name, folder }: PluginEntry): TextFile {
  const entries = pluginsOf(file);
  const rival = entries.findIndex((entry) => entry.name === name && entry.folder !== folder);
  if (rival >= 0) {
    const line = checkYaml(file, pulumiSchema).lineOf(["plugins", "providers", rival]);
    throw new UserError(
      `${file.name}:${line}: another plugin is already registered as \`${name}\`, at ${entries[rival]?.folder}.\n` +
        "  Remove that entry, or give the provider another name.",
    );
  }
  if (entries.some((entry) => entry.name === name)) return file;
  return editYaml(file, ["plugins", "providers", entries.length], {
    name,
    path: folder.startsWith("../") ? folder : `./${folder}`,
  });
}

/** Takes a plugin's entry away, and with it the sections that it leaves empty. */
export function withoutPlugin(file: TextFile, plugin: PluginEntry): TextFile {
  const entries = pluginsOf(file);
  const index = entries.findIndex(({ name, folder }) => name === plugin.name && folder === plugin.folder);
  if (index < 0) return file;
  const shorter = editYaml(file, ["plugins", "providers", index], undefined);
  if (entries.length > 1) return withoutPlugin(shorter, plugin);
  const bare = editYaml(shorter, ["plugins", "providers"], undefined);
  const others = Object.keys(checkYaml(bare, pulumiSchema).data.plugins ?? {});
  return others.length > 0 ? bare : editYaml(bare, ["plugins"], undefined);
}
