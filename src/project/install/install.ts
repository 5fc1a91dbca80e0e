import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE, LOCK_FILE, PLUGINS_FOLDER, pluginFolder, receiptFile } from "../../layout/names.js";
import { type PluginEntry, pluginsOf, withoutPlugin, withPlugin } from "../../layout/pulumi-file.js";
import type { Report } from "../../registry/progress.js";
import type { TextFile } from "../../yaml/text.js";
import type { Change } from "../files/changes.js";
import type { Config } from "../files/config.js";
import { disagreement, keepsNames, type LockEntry, lockFileWith } from "../files/lock.js";
import { whyInvalidName } from "../files/name.js";
import { isMoved, parametersOf, withoutPackage, withParametersFor } from "../files/packages.js";
import type { Member, Project } from "../files/project.js";
import { sdkChanges } from "../sdk/folder.js";
import { sdkFor } from "../sdk/sdks.js";
import { wrappedNames } from "../wrap/entries.js";
import { launchersFor } from "../wrap/wrap.js";
import { isRegistered } from "./base-plugin.js";
import { fetchLocked } from "./fetch.js";
import { nameClash } from "./name-clash.js";
import { type Prepared, prepareProvider } from "./prepare.js";
import { pluginLauncherPaths, pluginLaunchers } from "./stub.js";
import { takeOver } from "./take-over.js";

/** All that a command will write. Making one changes nothing in the project; `applyChanges` does. */
export interface Plan {
  readonly providers: readonly Prepared[];
  readonly removed: readonly string[];
  readonly changes: readonly Change[];
  readonly nextSteps: readonly string[];
  /** What else the user must know. */
  readonly notes: readonly string[];
}

/** The entry by which a Pulumi project, this far below the project that installs it, finds a provider's plugin. */
export const pluginEntry = (name: string, from = "."): PluginEntry => ({
  name,
  folder: posix.relative(`/${from}`, `/${pluginFolder(name)}`),
});

/** The providers whose plugin a Pulumi.yaml lists. */
const registeredNames = ({ pulumi, members }: Project): string[] =>
  [{ folder: ".", pulumi }, ...members].flatMap((each) =>
    pluginsOf(each.pulumi).flatMap(({ name, folder }) =>
      folder === pluginEntry(name, each.folder).folder ? name : [],
    ),
  );

/** The providers that `config` does not list, but whose lock entry keeps names. Only `remove` drops those. */
export const keptInLock = ({ lock }: Project, config: Config): string[] =>
  [...lock.providers].flatMap(([name, entry]) => (keepsNames(entry) && !config.providers.has(name) ? name : []));

export const keptNote = (name: string): string =>
  `${name} is not in ${CONFIG_FILE}. ${LOCK_FILE} keeps its entry, whose kept names cannot be worked out again.\n` +
  `  Put it back, rename it in both files, or drop it with \`spandrel remove ${name}\`.`;

/** The providers that `config` does not list, and that have left something for `install` to clear away. */
export function leftOver(project: Project, config: Config): string[] {
  const { dir, lock } = project;
  const plugins = join(dir, PLUGINS_FOLDER);
  const names = new Set([
    ...[...lock.providers].flatMap(([name, entry]) => (keepsNames(entry) ? [] : name)),
    ...registeredNames(project),
    ...(existsSync(plugins) ? readdirSync(plugins) : []).filter((name) => existsSync(join(dir, receiptFile(name)))),
  ]);
  return [...names].filter((name) => !config.providers.has(name) && whyInvalidName(name) === undefined).sort();
}

function removal(dir: string, name: string): Change[] {
  const files = [receiptFile(name), ...pluginLauncherPaths(name)];
  return [...sdkChanges(dir, name, new Map()), ...files.map((path): Change => ({ kind: "delete", path }))];
}

/** In a project that a workspace serves: the entries of the workspace's plugins, and its own wrappers. */
function memberChanges(dir: string, member: Member, added: readonly string[], removed: readonly string[]): Change[] {
  const { folder, pulumi: before, pulumiName } = member;
  let after = before;
  for (const name of added) after = withPlugin(after, pluginEntry(name, folder));
  for (const name of removed) after = withoutPlugin(after, pluginEntry(name, folder));
  const changes: Change[] = [
    ...launchersFor(join(dir, folder), after),
    { kind: "edit", path: pulumiName, before, after },
  ];
  return changes.map((change) => ({ ...change, path: `${folder}/${change.path}` }));
}

/** The plan that writes `spandrel.yaml`, installs these providers and removes those. Others stay as they are. */
export async function planChanges(
  project: Project,
  configFile: TextFile,
  { providers, removed, keptInLock = [] }: Pick<Plan, "providers" | "removed"> & { keptInLock?: readonly string[] },
): Promise<Plan> {
  const { dir, config, lock, members } = project;
  const entries = new Map<string, LockEntry>(
    [...lock.providers].filter(([name]) => !removed.includes(name) || keptInLock.includes(name)),
  );
  let pulumi = project.pulumi;
  const generated: Change[][] = [];
  const nextSteps: string[] = [];
  const notes: string[] = [];
  for (const { spec, entry, receipt, pkg } of providers) {
    const { name } = spec;
    const clash = lock.providers.has(name) ? undefined : nameClash(project, name);
    if (clash !== undefined) throw new UserError(clash);
    entries.set(name, entry);
    if (!lock.providers.has(name)) {
      const [edited, said] = takeOver(dir, pulumi, spec, entry.version);
      pulumi = edited;
      notes.push(...said);
    }
    if (parametersOf(pulumi, name) === undefined) {
      if (members.length === 0) pulumi = withPlugin(pulumi, pluginEntry(name));
      const sdk = await sdkFor(project, pkg);
      nextSteps.push(...sdk.nextSteps);
      generated.push(sdkChanges(dir, name, sdk.files));
    } else {
      if (isMoved(project, spec, entry)) pulumi = withParametersFor(pulumi, spec, entry);
      nextSteps.push(...(isRegistered() ? [] : ["spandrel register"]), "pulumi install");
    }
    generated.push(pluginLaunchers(dir, name), [
      { kind: "write", path: receiptFile(name), content: `${JSON.stringify(receipt, null, 2)}\n` },
    ]);
  }
  for (const name of removed) {
    pulumi = withoutPackage(withoutPlugin(pulumi, pluginEntry(name)), name);
    generated.push(removal(dir, name));
  }
  const added = providers.map(({ spec }) => spec.name);
  const changes: Change[] = [
    ...generated.flat(),
    ...members.flatMap((member) => memberChanges(dir, member, added, removed)),
    ...launchersFor(dir, pulumi),
    { kind: "edit", path: CONFIG_FILE, before: config.file, after: configFile },
    { kind: "edit", path: LOCK_FILE, before: lock.file, after: lockFileWith(lock, entries) },
    { kind: "edit", path: project.pulumiName, before: project.pulumi, after: pulumi },
  ];
  // A step that providers share, such as `go mod tidy`, works only after the steps of them all.
  const once = nextSteps.filter((step, at) => nextSteps.lastIndexOf(step) === at);
  return { providers, removed, changes, nextSteps: once, notes };
}

/** The plan that brings the project in line with `config`. Providers that are not `ready` follow the lock. */
export async function planInstall(
  project: Project,
  config: Config,
  ready: readonly Prepared[],
  report: Report,
): Promise<Plan> {
  const providers: Prepared[] = [];
  for (const spec of config.providers.values()) {
    const given = ready.find((prepared) => prepared.spec.name === spec.name);
    providers.push(given ?? (await prepareProvider(project, spec, await fetchLocked(project, spec, report), report)));
  }
  const kept = keptInLock(project, config);
  for (const name of kept) report({ kind: "warning", message: keptNote(name) });
  return planChanges(project, config.file, { providers, removed: leftOver(project, config), keptInLock: kept });
}

/** Refuses a project whose lock an installation would change. */
export function checkFrozen(project: Project): void {
  const { config, lock } = project;
  const reasons = [
    ...[...config.providers.values()].flatMap((spec) => disagreement(spec, lock.providers.get(spec.name)) ?? []),
    ...leftOver(project, config).flatMap((name) =>
      lock.providers.has(name) ? `${name} is locked, but is not in ${CONFIG_FILE}` : [],
    ),
  ];
  if (reasons.length === 0) return;
  throw new UserError(
    `${LOCK_FILE} is out of date, and --frozen forbids changing it: ${reasons.join("; ")}.\n` +
      "  Run `spandrel install` without --frozen, and commit the lock.",
  );
}

/** Without this, a deleted `spandrel.yaml` would read as the wish to remove every provider. */
export function checkConfigExists(project: Project): void {
  const { dir, config, pulumi } = project;
  if (existsSync(join(dir, CONFIG_FILE))) return;
  if (wrappedNames(pulumi).length > 0 && leftOver(project, config).length === 0) return;
  throw new UserError(
    `there is no ${CONFIG_FILE} in ${dir}. Start one with \`spandrel add SOURCE\`, such as \`spandrel add hashicorp/random\`.`,
  );
}
