// Puts Spandrel in front of a plugin for one run, with no edit of the project. Pulumi runs a `pulumi-resource-NAME` on
// PATH before an installed one (getPluginInfoAndPath in sdk/go/common/workspace/plugins.go).
import { existsSync, realpathSync } from "node:fs";
import { delimiter, join, parse } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { PLUGINS_FOLDER, WRAPPERS_FOLDER } from "../../layout/names.js";
import { pluginsOf, readPulumiFile } from "../../layout/pulumi-file.js";
import { isProgram, isScript } from "../../process/locate.js";
import { applyChanges } from "../../project/files/changes.js";
import { bundled, launcherChanges } from "../../project/install/launcher.js";
import { isPluginName, packagesOf } from "../../project/wrap/entries.js";
import { findCopies, isSwitchedOn } from "../../project/wrap/search.js";
import { remembered } from "../../rules/lint/known.js";
import { isAboutType, type Rule } from "../../rules/rule.js";
import type { PluginSpec } from "../mapping/fetch.js";
import { needsMapping } from "../mapping/translate.js";
import { previewOf } from "../preview/events.js";
import { Plugins } from "../preview/plugins.js";
import { isObject, type State } from "../preview/preview.js";

/** Pulumi warns of every plugin that it finds on PATH, and prints its folder. No search for a real plugin looks in here. */
const FOLDER = `${WRAPPERS_FOLDER}/This warning is expected - it is how Spandrel applies your rules to the installed plugin`;

/** Windows spells it `Path`. */
const pathVariable = (env: NodeJS.ProcessEnv): string =>
  Object.keys(env).find((name) => process.platform === "win32" && /^path$/i.test(name)) ?? "PATH";

/** For a real plugin, and for a run that a gated program starts. */
export function withoutFronts(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const name = pathVariable(env);
  const folders = env[name]?.split(delimiter).filter((folder) => !folder.endsWith(join(FOLDER)));
  return folders ? { ...env, [name]: folders.join(delimiter) } : env;
}

/** Why the engine would not run a front. `canWrap` says whether `spandrel wrap` gets there all the same. */
export interface Obstacle {
  readonly why: string;
  readonly canWrap: boolean;
}

/** Whether a rule changes what a plugin plans, so that the preview must show that too. */
const shapesPlans = ({ action, changes }: Rule): boolean =>
  changes.length > 0 && !["deny", "forbid", "warn", "allow"].includes(action);

/** A front makes this file in the run's folder when it starts. */
export const startedFile = (folder: string, name: string): string => join(folder, `started-${name}`);

/** Whether `pulumi` is a script, or a link to a version manager. Those of asdf and mise put a folder first on PATH. */
const mayChangePath = (program: string): boolean =>
  isProgram(program) && (isScript(program) || parse(realpathSync(program)).name !== "pulumi");

/** The fronts of one run. */
export class Fronts {
  readonly #standing = new Set<string>();
  /** By name: the fronts that count only once Pulumi has been seen to start them. */
  readonly #onTrial = new Set<string>();
  readonly #obstacles = new Map<string, Obstacle | "bridged" | undefined>();
  readonly #isFound = new Map<string, boolean>();

  constructor(
    private readonly scratch: string,
    private readonly dir: string,
    private readonly program: string,
  ) {}

  /** Whether a front has stood before this plugin in the steps so far. Pulumi.yaml may lead one version past it. */
  stands(spec: PluginSpec): boolean {
    return this.#standing.has(spec.name) && !this.#preferred(spec) && !this.#hasFailedTrial(spec);
  }

  #hasFailedTrial({ name }: PluginSpec): boolean {
    return this.#onTrial.has(name) && !existsSync(startedFile(this.scratch, name));
  }

  /** Whether one can in the update. Ask after the preview, for which the engine installs what is missing. */
  canStand(spec: PluginSpec): boolean {
    return this.stands(spec) || this.#lookUp(spec) === undefined;
  }

  /** Undefined also for a plugin that needs no front, as where Spandrel's bridge takes over a published one's resources. */
  obstacleTo(spec: PluginSpec): Obstacle | undefined {
    const found = this.#lookUp(spec);
    return found === "bridged" ? undefined : found;
  }

  #lookUp(spec: PluginSpec): Obstacle | "bridged" | undefined {
    const preferred = this.#preferred(spec);
    if (preferred) return preferred;
    if (this.#hasFailedTrial(spec))
      return { why: `${this.program} may change PATH, and did not start the front in its preview`, canWrap: true };
    const isFound = (): boolean => findCopies(this.dir, undefined, spec.name, this.program).list.length > 0;
    const unfound = { why: "Spandrel does not find the copy that Pulumi runs", canWrap: false };
    return remembered(this.#isFound, spec.name, isFound) ? undefined : unfound;
  }

  /** What the engine would run sooner than a plugin on PATH. */
  #preferred(spec: PluginSpec): Obstacle | "bridged" | undefined {
    return remembered(this.#obstacles, `${spec.name} ${spec.version} ${spec.isFromGit}`, () =>
      this.#findPreferred(spec),
    );
  }

  #findPreferred({ name, version, isFromGit }: PluginSpec): Obstacle | "bridged" | undefined {
    if ((process.env.PULUMI_DEBUG_PROVIDERS ?? "").split(",").some((entry) => entry.startsWith(`${name}:`)))
      return { why: "PULUMI_DEBUG_PROVIDERS attaches to it", canWrap: false };
    const file = readPulumiFile(this.dir);
    const entry = (file ? pluginsOf(file) : []).find(
      (each) => each.name === name && (!each.version || !version || each.version === version),
    );
    if (entry?.folder.includes(`${PLUGINS_FOLDER}/`)) return "bridged";
    if (entry || (file && packagesOf(file).some((each) => each.name === name && each.isLocal)))
      return { why: "Pulumi.yaml gives its path", canWrap: true };
    if (isFromGit || !isPluginName(name)) return { why: "it is installed from Git", canWrap: false };
    return isSwitchedOn("PULUMI_IGNORE_AMBIENT_PLUGINS")
      ? { why: "PULUMI_IGNORE_AMBIENT_PLUGINS is set", canWrap: true }
      : undefined;
  }

  /**
   * Only a rule such as `keep` needs a front in the preview. The others are held against its steps. A plugin that is not
   * installed yet, as on a fresh CI machine, cannot say which Terraform types it has, and so may have any.
   *
   * Only its front spares a forgotten object. So where Pulumi may get another PATH, the preview must show that it starts.
   */
  async standInPreview(rules: readonly Rule[], stored: readonly State[]): Promise<void> {
    const isInDoubt = rules.some(({ action }) => action === "forget") && mayChangePath(this.program);
    const shaping = rules.filter((rule) => shapesPlans(rule) || (isInDoubt && rule.action === "forget"));
    if (shaping.length === 0) return;
    const plugins = new Plugins(this.dir, previewOf({ steps: [], diagnostics: [] }, stored));
    const kinds = new Map(stored.filter(isObject).map((state) => [`${state.type} ${state.provider}`, state]));
    for (const state of kinds.values()) {
      const spec = plugins.specOf(state);
      if (state.viewOf || this.#standing.has(spec.name) || plugins.isBehindSpandrel(state) || this.#preferred(spec))
        continue;
      const isDynamic = state.type.startsWith("pulumi-");
      const mapping = needsMapping(shaping) && !isDynamic ? await plugins.mapping(state) : undefined;
      const types = [state.type, (!(mapping instanceof UserError) && mapping?.types.get(state.type)) || []].flat();
      const isMeant = shaping.some((rule) => types.some((type) => isAboutType(rule, type)));
      // A dynamic provider comes with Pulumi, so one that is not found now will not be later.
      if ((isMeant || mapping instanceof UserError) && (!isDynamic || this.canStand(spec))) this.stand(spec);
    }
    if (isInDoubt) for (const name of this.#standing) this.#onTrial.add(name);
  }

  stand({ name }: PluginSpec): void {
    if (this.#standing.has(name)) return;
    const script = bundled("front-plugin.js");
    const launcher = { projectDir: this.scratch, folder: FOLDER, name, script, remedy: "spandrel exec" };
    applyChanges(this.scratch, launcherChanges(launcher));
    this.#standing.add(name);
  }

  /** The environment of the next step. */
  onPath(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
    if (this.#standing.size === 0) return env;
    const name = pathVariable(env);
    return { ...env, [name]: [join(this.scratch, FOLDER), env[name] ?? []].flat().join(delimiter) };
  }
}
