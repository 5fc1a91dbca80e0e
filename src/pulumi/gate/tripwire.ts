// A wrapper may start a Pulumi that is not the one on the PATH which it was given, and so pass by the gate. Such a Pulumi
// is given settings that it cannot read. It then prints them and stops, before any provider has been started.

/** Pulumi takes a comma for the end of an entry. With three colons, it is no configuration key. */
const STOP =
  "Spandrel stops this run: this pulumi was not found on the PATH that `spandrel exec` gave: no rule would hold: " +
  "put `spandrel exec --` in front of it";

/** Pulumi ignores the case of a true value. This spelling tells it from the user's own. */
const OURS = "tRUE";

const withEntries = (list: string | undefined, entries: readonly string[]): string =>
  [...(list ? [list] : []), ...entries].join(",");

/**
 * A current Pulumi takes `--config` from the environment (declareFlagsAsEnvironmentVariables in cmd/pulumi/pulumi.go).
 * An older one is stopped at each of `plugins`, for which it is given a port that is no number (GetProviderAttachPort in
 * provider_plugin.go), and may fetch no other.
 */
export function withTripwire(env: NodeJS.ProcessEnv, plugins: readonly string[]): NodeJS.ProcessEnv {
  const ports = plugins.map((name) => `${name}:${STOP}`);
  return {
    ...env,
    PULUMI_OPTION_CONFIG: withEntries(env.PULUMI_OPTION_CONFIG, [STOP]),
    PULUMI_DEBUG_PROVIDERS: withEntries(env.PULUMI_DEBUG_PROVIDERS, ports),
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: env.PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION || OURS,
  };
}

/**
 * For a command that has come through Spandrel. It changes this process's own environment, since the gate reads Pulumi's
 * settings there. What the wrapper has added stays.
 */
export function removeTripwire(env: NodeJS.ProcessEnv): void {
  for (const name of ["PULUMI_OPTION_CONFIG", "PULUMI_DEBUG_PROVIDERS"].filter((each) => env[each]?.includes(STOP))) {
    const own = env[name]?.split(",").filter((entry) => !entry.endsWith(STOP)) ?? [];
    if (own.length > 0) env[name] = own.join(",");
    else delete env[name];
  }
  if (env.PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION === OURS) delete env.PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION;
}
