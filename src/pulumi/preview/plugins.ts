// Which plugin serves each resource of a preview, and what this machine knows of it.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { LOCK_FILE, PULUMI_FILES } from "../../layout/names.js";
import { type PluginEntry, pluginsOf, readPulumiFile } from "../../layout/pulumi-file.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { BASE_PLUGIN } from "../../project/install/base-plugin.js";
import { loadInstalled } from "../../project/install/installed.js";
import { isWrapper } from "../../project/wrap/entries.js";
import { type Package, projectPackage } from "../../projection/package.js";
import type { Known } from "../../rules/lint/known.js";
import { parseUrn } from "../../text/urn.js";
import { loadMapping, type PluginSpec, pluginOfProvider } from "../mapping/fetch.js";
import type { Mapping } from "../mapping/mapping.js";
import { RECORD_KEY } from "../state/record.js";
import { type Preview, packageOf, type State } from "./preview.js";
import { hasProperty } from "./properties.js";

function nearestWith(names: readonly string[], dir: string): string | undefined {
  if (names.some((name) => existsSync(join(dir, name)))) return dir;
  return dirname(dir) === dir ? undefined : nearestWith(names, dirname(dir));
}

/** As DetectProjectPathFrom in sdk/go/common/workspace/paths.go finds it. */
export const pulumiProjectDir = (start: string): string | undefined =>
  nearestWith([...PULUMI_FILES, "Pulumi.json"], resolve(start));

/** A resource that Spandrel has taken over has no record until it is next written, but has been through its `Check`. */
export const isBridged = ({ inputs, outputs }: State): boolean =>
  hasProperty(outputs, RECORD_KEY) || hasProperty(inputs, "__urn");

/** What was asked for, or the reason why it cannot be had. */
export const orRefusal = <T>(promise: Promise<T>): Promise<T | UserError> =>
  promise.catch((error: unknown) => {
    if (error instanceof UserError) return error;
    throw error;
  });

function once<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}

/** It lives as long as one preview is read, and asks for each schema and each mapping once. */
export class Plugins {
  readonly #dir: string | undefined;
  readonly #entries: readonly PluginEntry[];
  readonly #providers = new Map<string, State>();
  readonly #packages = new Map<string, Promise<Package | UserError>>();
  readonly #mappings = new Map<string, Promise<Mapping | UserError>>();

  constructor(
    readonly start: string,
    { steps }: Preview,
  ) {
    this.#dir = pulumiProjectDir(start);
    const file = this.#dir && readPulumiFile(this.#dir);
    this.#entries = file ? pluginsOf(file) : [];
    // The new version of a provider comes last, since it is the one that is sure to be installed.
    for (const state of [...steps.map(({ old }) => old), ...steps.map((step) => step.new)])
      if (state?.type.startsWith("pulumi:providers:")) this.#providers.set(state.urn, state);
  }

  specOf({ provider, type }: State): PluginSpec {
    const urn = provider?.slice(0, provider.lastIndexOf("::")) ?? "";
    const state = this.#providers.get(urn);
    if (state) return pluginOfProvider(state.type, state.inputs);
    // A digest leaves default providers out, but their names have the version (providers/provider.go).
    const version = /^default_(\d+)_(\d+)_(\d+)$/.exec(parseUrn(urn).name)?.slice(1).join(".");
    return { name: packageOf(type), version };
  }

  /** Whether the engine sends this resource's calls to Spandrel. It takes the first entry that fits. */
  isBehindSpandrel(state: State): boolean {
    if (state.viewOf) return false;
    const { name, version } = this.specOf(state);
    const attached = (process.env.PULUMI_DEBUG_PROVIDERS ?? "").split(",");
    if (attached.some((entry) => entry.trim().startsWith(`${name}:`))) return false;
    const entry = this.#entries.find(
      (each) => each.name === name && (!each.version || (version ? each.version === version : !isWrapper(each))),
    );
    if (!isBridged(state)) return entry !== undefined && isWrapper(entry);
    const isUnlisted = !this.#providers.has(state.provider?.replace(/::[^:]*$/, "") ?? "");
    return entry !== undefined || name === BASE_PLUGIN.name || isUnlisted;
  }

  /** The package that Spandrel makes of a provider, by the project's lock. Nothing is downloaded. */
  package(name: string): Promise<Package | UserError> {
    const load = async (): Promise<Package> => {
      const dir = nearestWith([LOCK_FILE], resolve(this.start));
      if (!dir) throw new UserError(`there is no ${LOCK_FILE} in this folder or above it.`);
      const installed = await loadInstalled(dir, name);
      return projectPackage({ ...installed, schema: await loadSchema(installed.binary) });
    };
    return once(this.#packages, name, () => orRefusal(load()));
  }

  mapping(state: State): Promise<Mapping | UserError> {
    const load = async (): Promise<Mapping> => {
      if (!this.#dir) throw new UserError("there is no Pulumi.yaml in this folder or above it.");
      return loadMapping(this.#dir, this.specOf(state));
    };
    return once(this.#mappings, `${packageOf(state.type)} ${state.provider}`, () => orRefusal(load()));
  }

  /** All that has been asked for so far. */
  async known(): Promise<Known> {
    const had = async <T>(asked: Map<string, Promise<T | UserError>>): Promise<T[]> =>
      (await Promise.all(asked.values())).filter((each): each is Awaited<T> => !(each instanceof UserError));
    const [packages, mappings] = [await had(this.#packages), await had(this.#mappings)];
    return {
      engine: "pulumi",
      schemas: packages.map(({ schema }) => schema),
      bridged: [...this.#packages.keys()],
      types: mappings.flatMap(({ types }) => [...types].flat()),
    };
  }
}
