/** The gate sets this for Pulumi, which hands it to every plugin. It switches off no rule. */
export const GATED_VARIABLE = "SPANDREL_GATED";

/** Whether the whole preview of this run is checked, so that a plugin need not warn that it cannot count deletes. */
export const isGated = (env: NodeJS.ProcessEnv): boolean => env[GATED_VARIABLE] === "1";
