// The plugins that a Pulumi on this machine could start, for a wrapper of which nothing else is known.
import { readdirSync } from "node:fs";
import { delimiter } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { foldersDownFrom } from "../../files/tree.js";
import { PULUMI_FILES } from "../../layout/names.js";
import { pluginsOf, readPulumiFile } from "../../layout/pulumi-file.js";
import { isPluginName, packagesOf } from "../../project/wrap/entries.js";
import { installedNames } from "../../project/wrap/search.js";

/** The dynamic providers, and the plugins that a script most often installs before it goes on. */
const ALWAYS = ["pulumi-nodejs", "pulumi-python", "aws", "azure", "azure-native", "gcp", "kubernetes"];

/** How far below the wrapper's folder a project is looked for. */
const DEPTH = 2;

/** Linux takes no variable over 128 KiB, and each name comes with a sentence. */
const MOST_NAMES = 500;

function onPath({ PATH = "" }: NodeJS.ProcessEnv): string[] {
  return PATH.split(delimiter).flatMap((folder) => {
    try {
      return readdirSync(folder).flatMap((name) => /^pulumi-resource-(.+)$/.exec(name)?.[1] ?? []);
    } catch {
      return [];
    }
  });
}

function inProjects(top: string): string[] {
  const namesIn = (dir: string): string[] => {
    const file = readPulumiFile(dir);
    return file ? [...pluginsOf(file), ...packagesOf(file)].map(({ name }) => name) : [];
  };
  const orNone = <T>(find: () => T[]): T[] => {
    try {
      return find();
    } catch (error) {
      // The wrapper may have nothing to do with Pulumi, which would refuse such a file itself.
      if (error instanceof UserError) return [];
      throw error;
    }
  };
  return orNone(() => [...foldersDownFrom(top, { depth: DEPTH })])
    .filter(([, names]) => PULUMI_FILES.some((name) => names.includes(name)))
    .flatMap(([dir]) => orNone(() => namesIn(dir)));
}

export const pluginsNearby = (dir: string, env: NodeJS.ProcessEnv): string[] =>
  [...new Set([...ALWAYS, ...inProjects(dir), ...onPath(env), ...installedNames()])]
    .filter(isPluginName)
    .slice(0, MOST_NAMES);
