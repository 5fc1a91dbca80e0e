// Whether a test gives a resource a `mock_provider`. A mock stands for one configuration only: `mock_provider "aws" {}`
// leaves a resource with `provider = aws.west` to the real provider.
import type { Setting } from "../../hcl/syntax.js";

const valueAt = (settings: readonly Setting[], ...path: string[]): string | undefined =>
  settings.findLast((setting) => setting.path.join() === path.join())?.value;

/** The configurations that the blocks of one kind declare, such as `aws` and `aws.west`. */
function declaredBy(settings: readonly Setting[], kind: "provider" | "mock_provider"): string[] {
  const names: string[] = [];
  for (const { path, value } of settings) {
    const [block, name, argument] = path;
    if (block !== kind || name === undefined) continue;
    if (argument === undefined) names.push(name);
    if (argument === "alias") names.splice(-1, 1, `${name}.${value}`);
  }
  return names;
}

/**
 * The root module's configuration that a resource gets. Undefined if a child module configures the provider itself,
 * which no test can replace. `settingsOf` takes the names of the calls that lead to a module.
 */
export function configurationOf(address: string, settingsOf: (calls: string[]) => Setting[]): string | undefined {
  const steps = address.split(".");
  const [type = "", label = ""] = steps.splice(-2);
  const calls = steps.filter((_, index) => index % 2 === 1);
  let name = valueAt(settingsOf(calls), "resource", type, label, "provider") ?? type.split("_")[0] ?? "";
  while (calls.length > 0) {
    if (declaredBy(settingsOf(calls), "provider").includes(name)) return undefined;
    const call = calls.pop() ?? "";
    name = valueAt(settingsOf(calls), "module", call, "providers", name) ?? name;
  }
  return name;
}

/** A `run` block may put another configuration in the place of the root module's. */
export function isMockedIn(test: readonly Setting[], run: string, configuration: string | undefined): boolean {
  if (configuration === undefined) return false;
  const hasOwn = test.some(({ path }) => path.join() === `run,${run},providers`);
  const given = hasOwn ? valueAt(test, "run", run, "providers", configuration) : configuration;
  return given !== undefined && declaredBy(test, "mock_provider").includes(given);
}
