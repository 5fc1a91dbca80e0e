import type { Package } from "../projection/package.js";
import { nodeSdk } from "../sdk/nodejs/index.js";
import { sdkFolder } from "./layout.js";
import type { Project } from "./project.js";

export interface Sdk {
  /** By path within the SDK's folder. */
  readonly files: ReadonlyMap<string, string>;
  /** The commands that make the SDK usable from the program, to run in the project's folder. */
  readonly nextSteps: readonly string[];
}

/** The SDK that a project gets: the one for Node.js, whatever its runtime. */
export async function sdkFor(_project: Project, pkg: Package): Promise<Sdk> {
  return { files: nodeSdk(pkg), nextSteps: [`npm install ./${sdkFolder(pkg.name)}`] };
}
