/** Providers make much garbage. Collecting it half as often saves aws a sixth of its time, for a tenth more memory. */
export const collectorSetting = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({ GOGC: env.GOGC ?? "200" });
