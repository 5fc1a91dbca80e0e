// The engine downloads no plugin that Pulumi.yaml lists, so a wrapper does what the engine would have done.
import { messageOf, UserError } from "../../errors/user-error.js";
import { type Copies, copyFor, isSwitchedOn, missing, rescan } from "../../project/wrap/search.js";
import { runPulumi } from "./cli.js";

/**
 * The copies, with that of this version among them. `server` is the provider's `pluginDownloadURL`, and
 * `stored` is the one that the state has.
 */
export async function withInstalled(
  copies: Copies,
  version: string | undefined,
  server?: string,
  stored?: string,
): Promise<Copies> {
  if (copyFor(copies, version) || isSwitchedOn("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION")) return copies;
  const named = ["resource", copies.name, ...(version ? [version] : [])];
  // The engine keeps the server from a plugin (FilterProviderConfig in deploy/providers/registry.go). With no name, the
  // CLI asks the program's SDKs for it. That does not find a version which only the state still needs.
  const attempts = server
    ? [[...named, `--server=${server}`]]
    : [[], stored ? [...named, `--server=${stored}`] : named];
  let failure = "";
  for (const args of attempts) {
    const { ok, stderr, ending } = await runPulumi(["plugin", "install", "--exact", ...args], copies.projectDir);
    failure = ok ? "" : stderr.trim() || messageOf(ending);
    const now = rescan(copies);
    if (copyFor(now, version)) return now;
  }
  // A server's address may hold a password or a token.
  const cause = failure.replaceAll(/(?<=:\/\/)[^/\s@]*@|\?\S+/g, "") || "it installed nothing that fits.";
  throw new UserError(`${missing(copies, version).message}\n  \`pulumi plugin install\` failed: ${cause}`);
}
