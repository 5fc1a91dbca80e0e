/**
 * The variables that silence SDKv2 and the framework, unless the user has asked for a log. They write dozens of lines for
 * each call (terraform-plugin-log), which an engine that keeps no log parses and drops.
 */
export function quietSdk(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (Object.entries(env).some(([name, value]) => name.startsWith("TF_LOG") && value)) return {};
  return Object.fromEntries(
    ["", "_PROTO", "_FRAMEWORK", "_HELPER_SCHEMA", "_MUX"].map((part) => [`TF_LOG_SDK${part}`, "off"]),
  );
}
