import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import type { Change } from "../files/changes.js";
import { bundled, launcherChanges } from "./launcher.js";

/**
 * The plugin that `pulumi package add spandrel` parameterizes. SDKs and stacks ask for exactly this version, so it
 * stays the same from one release of Spandrel to the next.
 */
export const BASE_PLUGIN = { name: "spandrel", version: "1.0.0" } as const;

const FOLDER = `plugins/resource-${BASE_PLUGIN.name}-v${BASE_PLUGIN.version}`;

/** GetPulumiHomeDir (sdk/go/common/workspace/paths.go) goes by the user's entry, and by $HOME only if there is none. */
function userHome(): string {
  try {
    return userInfo().homedir;
  } catch {
    return homedir();
  }
}

export const pulumiHome = (): string => resolve(process.env.PULUMI_HOME || join(userHome(), ".pulumi"));

export const isRegistered = (): boolean => existsSync(join(pulumiHome(), FOLDER));

/** The launchers in Pulumi's plugin cache, relative to its home. */
export function registration(): Change[] {
  const launcher = {
    projectDir: pulumiHome(),
    folder: FOLDER,
    name: BASE_PLUGIN.name,
    script: bundled("pulumi-parameterized.js"),
    remedy: "spandrel register",
  };
  return launcherChanges(launcher).filter(({ path }) => path.startsWith(FOLDER));
}
