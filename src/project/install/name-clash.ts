// Pulumi finds a plugin by its package's name alone. A bridged provider would be sent the published package's resources.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { foldersUpFrom } from "../../files/tree.js";
import { sdkFolder } from "../../layout/names.js";
import { readText, shownPath } from "../../yaml/text.js";
import type { Project } from "../files/project.js";

/** For each kind of manifest, a line that depends on the published package. A name has no special character. */
function dependencies(name: string): [file: RegExp, line: RegExp][] {
  const loose = name.replaceAll("-", "[-_.]?");
  return [
    [/^package\.json$/, new RegExp(`"@pulumi/${name}"\\s*:\\s*"(?!file:|link:|workspace:|portal:|\\.|\\*")`)],
    [/^(requirements.*\.txt|pyproject\.toml|Pipfile)$/, new RegExp(`(^\\s*|["'])pulumi[-_]${loose}(?![\\w.-])`, "im")],
    [/^go\.mod$/, new RegExp(`^(require)?\\s*github\\.com/pulumi/pulumi-${name}/sdk\\b`, "m")],
    [/\.(cs|fs|vb)proj$/, new RegExp(`PackageReference\\s+Include="Pulumi\\.${loose}"`, "i")],
    [/^pom\.xml$/, new RegExp(`<groupId>com\\.pulumi</groupId>\\s*<artifactId>${name}<`)],
    [/^build\.gradle(\.kts)?$/, new RegExp(`["']com\\.pulumi:${name}:`)],
  ];
}

function manifestIn(dir: string, name: string): string | undefined {
  const kinds = dependencies(name);
  const dependsOnIt = (file: string): boolean => {
    const line = kinds.find(([kind]) => kind.test(file))?.[1];
    const text = line && readText(join(dir, file))?.text;
    // uv, Poetry and Go name the package, and say on another line that it is the local SDK.
    return Boolean(text && line.test(text) && !new RegExp(`${sdkFolder(name)}(?![\\w-])`).test(text));
  };
  const file = readdirSync(dir).find(dependsOnIt);
  return file && join(dir, file);
}

/** The package.json of the `@pulumi/NAME` that a program in this folder would load. */
export const installedPackage = (dir: string, name: string): string | undefined =>
  foldersUpFrom(dir)
    .map((folder) => join(folder, "node_modules", "@pulumi", name, "package.json"))
    .find((path) => existsSync(path));

/** It may have come with another package. Only a published SDK has a `pulumi` section, which names its plugin. */
function publishedModuleIn(dir: string, name: string): string | undefined {
  const path = installedPackage(dir, name);
  const text = (path && readText(path)?.text) || "";
  return /"pulumi"\s*:\s*\{/.test(text) && !text.includes('"parameterization"') ? path : undefined;
}

/** Says so, if the project uses a published Pulumi package of this name. */
export function nameClash({ dir, members }: Project, name: string): string | undefined {
  const folders = [dir, ...members.map(({ folder }) => join(dir, folder))];
  const path = folders.map((each) => manifestIn(each, name) ?? publishedModuleIn(each, name)).find(Boolean);
  if (path === undefined) return undefined;
  return (
    `the published Pulumi package \`${name}\` is in use here (${shownPath(path)}), and Pulumi runs one plugin for a name.\n` +
    `  Give the provider another name, as with \`spandrel add SOURCE --name tf-${name}\`, or put rules on the published\n` +
    `  package with \`spandrel wrap ${name}\`. To move to the provider, uninstall that package first.`
  );
}
