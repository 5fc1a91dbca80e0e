import { join } from "node:path";
import * as z from "zod/mini";
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { workspaceOf } from "../../layout/workspace.js";
import { formatSource, parseSource } from "../../registry/source.js";
import { checkConstraint, isVersion } from "../../registry/versions.js";
import { PROJECT_FILE } from "../../rules/file-format.js";
import { refuseMisnamed } from "../../rules/misnamed.js";
import type { YamlPath } from "../../yaml/document.js";
import { checkYaml } from "../../yaml/read.js";
import { emptyFile, readText, type TextFile } from "../../yaml/text.js";
import { whyInvalidName } from "./name.js";

/** An error in the rules is for src/rules to report, and stops no `install`. */
const unread = z.optional(z.unknown());
const configSchema = z.extend(PROJECT_FILE, { rules: unread, include: unread });

/** One entry under `providers`. */
export interface ProviderSpec {
  readonly name: string;
  /** As `formatSource` writes it. */
  readonly source: string;
  /** A version or a constraint; without one, any stable version. */
  readonly version: string | undefined;
  /** A binary to use instead of a registry's, absolute or relative to the project. */
  readonly path: string | undefined;
  readonly only: readonly string[];
  readonly shapes: Readonly<Record<string, "single" | "many" | "both">>;
}

export interface Config {
  /** Empty if there is none yet. */
  readonly file: TextFile;
  readonly providers: ReadonlyMap<string, ProviderSpec>;
  lineOf(path: YamlPath): number;
}

export function parseConfig(file: TextFile): Config {
  const { data, lineOf } = checkYaml(file, configSchema);
  const specs = Object.entries(data.providers ?? {}).map(([name, entry]): [string, ProviderSpec] => {
    const at = <T>(key: string, read: () => T): T => {
      try {
        return read();
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        throw new UserError(`${file.name}:${lineOf(["providers", name, key])}: ${error.message}`);
      }
    };
    const { version, path } = entry;
    at("", () => checkName(name));
    at("version", () => checkVersion(entry));
    const source = at("source", () => formatSource(parseSource(entry.source)));
    return [name, { name, source, version, path, only: [entry.only ?? []].flat(), shapes: entry.shapes ?? {} }];
  });
  return { file, providers: new Map(specs), lineOf };
}

export function checkName(name: string): void {
  const reason = whyInvalidName(name);
  if (reason !== undefined) throw new UserError(reason);
}

export function checkVersion({ version, path }: Partial<Pick<ProviderSpec, "version" | "path">>): void {
  if (version === undefined) return;
  if (path === undefined) checkConstraint(version);
  else if (!isVersion(version)) {
    throw new UserError(`a provider given by its path needs one exact version, such as \`1.2.0\`, not \`${version}\`.`);
  }
}

export function readConfig(dir: string): Config {
  refuseMisnamed(dir);
  const path = join(dir, CONFIG_FILE);
  return parseConfig(readText(path) ?? emptyFile(path));
}

/** The entry of that name, or an error that says which there are. */
export function specOf({ file, providers }: Config, name: string): ProviderSpec {
  const spec = providers.get(name);
  if (spec !== undefined) return spec;
  const names = [...providers.keys()];
  const others = names.length > 0 ? ` It has: ${names.join(", ")}.` : " Add one with `spandrel add SOURCE`.";
  const meant = [...providers.values()].find(({ source }) => source === name)?.name ?? name;
  throw new UserError(`${file.name} has no provider \`${name}\`.${didYouMean(meant, names) || others}`);
}

/** The names of the providers that Spandrel bridges for a Pulumi project. */
export const bridgedIn = (projectDir: string): string[] => [
  ...readConfig(workspaceOf(projectDir) ?? projectDir).providers.keys(),
];
