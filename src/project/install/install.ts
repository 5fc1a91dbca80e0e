import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import type { Report } from "../../registry/progress.js";
import type { TextFile } from "../../yaml/text.js";
import type { Change } from "../files/changes.js";
import type { Config } from "../files/config.js";
import { CONFIG_FILE, LOCK_FILE, PLUGINS_FOLDER, pluginFolder, receiptFile } from "../files/layout.js";
import { disagreement, type LockEntry, lockFileWith } from "../files/lock.js";
import { nameFault } from "../files/name.js";
import { isMoved, parametersOf, withoutPackage, withParametersFor } from "../files/packages.js";
import type { Project } from "../files/project.js";
import { pluginsOf, withoutPlugin, withPlugin } from "../files/pulumi-file.js";
import { sdkChanges } from "../sdk/folder.js";
import { sdkFor } from "../sdk/sdks.js";
import { wrappedNames } from "../wrap/entries.js";
import { launchersFor } from "../wrap/wrap.js";
import { isRegistered } from "./base-plugin.js";
import { fetchLocked } from "./fetch.js";
import { bundled, launcherChanges, launcherPaths } from "./launcher.js";
import { type Prepared, prepareProvider } from "./prepare.js";

/** All that a command will write. Making one changes nothing in the project; `applyChanges` does. */
export interface Plan {
  readonly providers: readonly Prepared[];
  readonly removed: readonly string[];
  readonly changes: readonly Change[];
  readonly nextSteps: readonly string[];
}

export function pluginLaunchers(projectDir: string, name: string): Change[] {
  const script = bundled("pulumi-plugin.js");
  return launcherChanges({ projectDir, folder: pluginFolder(name), name, script, remedy: "spandrel install" });
}

/** The providers that have left traces in the project, but that `config` does not list. */
export function leftOver({ dir, lock, pulumi }: Project, config: Config): string[] {
  const plugins = join(dir, PLUGINS_FOLDER);
  const names = new Set([
    ...lock.providers.keys(),
    ...pluginsOf(pulumi).flatMap(({ name, folder }) => (folder === pluginFolder(name) ? name : [])),
    ...(existsSync(plugins) ? readdirSync(plugins) : []).filter((name) => existsSync(join(dir, receiptFile(name)))),
  ]);
  return [...names].filter((name) => !config.providers.has(name) && nameFault(name) === undefined).sort();
}

function removal(dir: string, name: string): Change[] {
  const files = [...launcherPaths(pluginFolder(name), name), receiptFile(name)];
  return [...sdkChanges(dir, name, new Map()), ...files.map((path): Change => ({ kind: "delete", path }))];
}

/** The plan that writes `spandrel.yaml`, installs these providers and removes those. Others stay as they are. */
export async function planChanges(
  project: Project,
  configFile: TextFile,
  { providers, removed }: Pick<Plan, "providers" | "removed">,
): Promise<Plan> {
  const { dir, config, lock } = project;
  const entries = new Map<string, LockEntry>([...lock.providers].filter(([name]) => !removed.includes(name)));
  let pulumi = project.pulumi;
  const generated: Change[][] = [];
  const nextSteps: string[] = [];
  for (const { spec, entry, receipt, pkg } of providers) {
    const { name } = spec;
    entries.set(name, entry);
    if (parametersOf(pulumi, name) === undefined) {
      pulumi = withPlugin(pulumi, { name, folder: pluginFolder(name) });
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
    pulumi = withoutPackage(withoutPlugin(pulumi, { name, folder: pluginFolder(name) }), name);
    generated.push(removal(dir, name));
  }
  const changes: Change[] = [
    ...generated.flat(),
    ...launchersFor(dir, pulumi),
    { kind: "edit", path: CONFIG_FILE, before: config.file, after: configFile },
    { kind: "edit", path: LOCK_FILE, before: lock.file, after: lockFileWith(lock, entries) },
    { kind: "edit", path: project.pulumiName, before: project.pulumi, after: pulumi },
  ];
  // A step that providers share, such as `go mod tidy`, works only after the steps of them all.
  const once = nextSteps.filter((step, at) => nextSteps.lastIndexOf(step) === at);
  return { providers, removed, changes, nextSteps: once };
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
  return planChanges(project, config.file, { providers, removed: leftOver(project, config) });
}

/** Refuses a project whose lock an installation would change. */
export function checkFrozen({ config, lock }: Project): void {
  const faults = [
    ...[...config.providers.values()].flatMap((spec) => disagreement(spec, lock.providers.get(spec.name)) ?? []),
    ...[...lock.providers.keys()].flatMap((name) =>
      config.providers.has(name) ? [] : `${name} is locked, but is not in ${CONFIG_FILE}`,
    ),
  ];
  if (faults.length === 0) return;
  throw new UserError(
    `${LOCK_FILE} is out of date, and --frozen forbids changing it: ${faults.join("; ")}.\n` +
      "  Run `spandrel install` without --frozen, and commit the lock.",
  );
}

/** Without this, a misnamed or deleted `spandrel.yaml` would read as the wish to remove every provider. */
export function checkConfigExists(project: Project): void {
  const { dir, config, pulumi } = project;
  if (existsSync(join(dir, CONFIG_FILE))) return;
  const onlyWraps = wrappedNames(pulumi).length > 0 && leftOver(project, config).length === 0;
  if (onlyWraps && !existsSync(join(dir, "spandrel.yml"))) return;
  const advice = existsSync(join(dir, "spandrel.yml"))
    ? `Rename spandrel.yml to ${CONFIG_FILE}.`
    : "Start one with `spandrel add SOURCE`, such as `spandrel add hashicorp/random`.";
  throw new UserError(`there is no ${CONFIG_FILE} in ${dir}. ${advice}`);
}
