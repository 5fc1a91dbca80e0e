import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { LOCAL_FOLDER, WRAPPERS_FOLDER } from "../../layout/names.js";
import { type PluginEntry, withoutPlugin } from "../../layout/pulumi-file.js";
import { isVersion } from "../../registry/versions.js";
import { readText, type TextFile } from "../../yaml/text.js";
import type { Change } from "../files/changes.js";
import { bridgedIn } from "../files/config.js";
import type { Project } from "../files/project.js";
import { bundled, launcherChanges, launcherPaths } from "../install/launcher.js";
import {
  checkPluginName,
  packagesOf,
  subjectOf,
  withWrapper,
  wrappedNames,
  wrapperEntry,
  wrappersOf,
} from "./entries.js";
import { type Copies, chooseCopy, findCopies } from "./search.js";

/** Pulumi.yaml before the first `wrap`. Taking an entry out cannot tell that `providers: []` stood there, say. */
const ORIGINAL = `${WRAPPERS_FOLDER}/.original`;

export function wrapperLaunchers(projectDir: string, { name, version, folder }: PluginEntry): Change[] {
  const [script, subject] = [bundled("wrap-plugin.js"), subjectOf(name, version)];
  return launcherChanges({ projectDir, folder, name, subject, script, remedy: "spandrel install" });
}

const deletions = (paths: readonly string[]): Change[] => paths.map((path) => ({ kind: "delete", path }));

/** Writes the launcher of each wrapper that this Pulumi.yaml lists, and deletes the others. */
export function launchersFor(dir: string, pulumi: TextFile): Change[] {
  const wrappers = wrappersOf(pulumi);
  const present = existsSync(join(dir, WRAPPERS_FOLDER))
    ? readdirSync(join(dir, WRAPPERS_FOLDER), { withFileTypes: true }).filter((entry) => entry.isDirectory())
    : [];
  const stale = present.flatMap(({ name: subject }) => {
    const folder = `${WRAPPERS_FOLDER}/${subject}`;
    return wrappers.some((entry) => entry.folder === folder) ? [] : launcherPaths(folder, subject.replace(/@.*/, ""));
  });
  return [...wrappers.flatMap((entry) => wrapperLaunchers(dir, entry)), ...deletions(stale)];
}

/** An edit of YAML ends the last line. */
function endingLike(model: TextFile, file: TextFile): TextFile {
  return model.text.endsWith("\n") ? file : { ...file, text: file.text.replace(/\r?\n$/, "") };
}

function checkWrappable({ dir, config, pulumi }: Project, name: string): void {
  checkPluginName(name);
  if (bridgedIn(dir).includes(name))
    throw new UserError(`${name} is a provider in ${config.file.name}: it runs through Spandrel already.`);
  const made = packagesOf(pulumi).find((entry) => entry.name === name && !entry.isLocal && entry.source !== name);
  if (made)
    throw new UserError(`${name} is a package that the plugin ${made.source} serves. Wrap ${made.source} instead.`);
}

export interface WrapPlan {
  readonly changes: readonly Change[];
  readonly copies: Copies;
}

/** Each of `versions` gets an entry of its own, by which the engine tells the wrapper that version at launch. */
export function planWrap(project: Project, name: string, versions: readonly string[]): WrapPlan {
  const { dir, pulumi, pulumiName } = project;
  checkWrappable(project, name);
  const copies = findCopies(dir, pulumi, name);
  const given = versions.map((version) => version.replace(/^v/, ""));
  const bad = given.find((version) => !isVersion(version));
  if (bad !== undefined)
    throw new UserError(`\`${bad}\` is not a version. Write all three numbers, such as \`1.2.0\`.`);
  for (const version of [undefined, ...given]) chooseCopy(copies, version);
  const declared = packagesOf(pulumi).flatMap(({ name: made, source, version }) =>
    source === name && made !== name && version && isVersion(version) ? version : [],
  );
  const entries = [...given, ...declared, undefined].map((version) => wrapperEntry(name, version));
  const after = endingLike(pulumi, entries.reduce(withWrapper, pulumi));
  const keep: Change[] = wrappersOf(pulumi).length > 0 ? [] : [{ kind: "write", path: ORIGINAL, content: pulumi.text }];
  return {
    changes: [...launchersFor(dir, after), ...keep, { kind: "edit", path: pulumiName, before: pulumi, after }],
    copies,
  };
}

/** The file as it was before the first `wrap`, if nothing else has changed it since; else `bare`. */
function restored(dir: string, bare: TextFile, entries: readonly PluginEntry[]): TextFile {
  const original = { ...bare, text: readText(join(dir, ORIGINAL))?.text ?? bare.text };
  const again = entries.reduce(withoutPlugin, entries.reduce(withWrapper, original));
  return endingLike(original, again).text === bare.text ? original : bare;
}

/** Needs no plugin, so it works when that is broken or gone. */
export function planUnwrap({ dir, pulumi, pulumiName, config }: Project, name: string): Change[] {
  const entries = wrappersOf(pulumi).filter((entry) => entry.name === name);
  if (entries.length === 0) {
    const names = wrappedNames(pulumi);
    const others = names.length > 0 ? ` These are: ${names.join(", ")}.` : " No plugin is.";
    throw new UserError(`${name} is not wrapped in ${pulumi.name}.${didYouMean(name, names) || others}`);
  }
  const bare = endingLike(pulumi, entries.reduce(withoutPlugin, pulumi));
  const isLast = wrappersOf(bare).length === 0;
  const isAlone =
    config.providers.size === 0 &&
    existsSync(join(dir, LOCAL_FOLDER)) &&
    readdirSync(join(dir, LOCAL_FOLDER)).every(
      (entry) => entry === ".gitignore" || WRAPPERS_FOLDER.endsWith(`/${entry}`),
    );
  return [
    { kind: "edit", path: pulumiName, before: pulumi, after: isLast ? restored(dir, bare, entries) : bare },
    ...launchersFor(dir, bare),
    ...deletions(isLast ? [ORIGINAL, ...(isAlone ? [`${LOCAL_FOLDER}/.gitignore`] : [])] : []),
  ];
}
