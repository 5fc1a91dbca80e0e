// The guard is a required variable that only `exec` sets, so that a run without Spandrel fails (docs/terraform.md).
import { UserError } from "../../errors/user-error.js";
import { filesOfModule, type ModuleFile, moduleDirs, readBy, settingsIn } from "../../hcl/modules.js";
import { type Option, option } from "./command-line.js";
import { dataDir, type Folder } from "./installed.js";
import { GUARD_NAME, GUARD_VALUE } from "./session.js";

/** How a root module declares the variable. */
export interface Guard {
  /** A saved plan does not hold its value, so the apply must be given it again. */
  readonly isEphemeral: boolean;
}

/** Undefined if these files do not declare it. The engine refuses a `-var` that is not declared. */
export function guardIn(files: readonly ModuleFile[], engine: Folder["engine"]): Guard | undefined {
  try {
    const settings = settingsIn(readBy(engine, files), new RegExp(GUARD_NAME)).filter(
      ({ path }) => path[0] === "variable" && path[1] === GUARD_NAME,
    );
    const isEphemeral = settings.some(({ path, value }) => path[2] === "ephemeral" && value === "true");
    return settings.length > 0 ? { isEphemeral } : undefined;
  } catch (error) {
    // The engine has more to say of a file that cannot be read.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** The guard that a subcommand meets in a folder. A `run` block of a test may take any module for its root. */
export function guardOf(folder: Pick<Folder, "dir" | "engine" | "env">, subcommand?: string): Guard | undefined {
  const dirs = subcommand === "test" ? [...moduleDirs(folder.dir, dataDir(folder)).values()] : [folder.dir];
  return guardIn(dirs.flatMap(filesOfModule), folder.engine);
}

/**
 * What satisfies the guard for one command. It is an option, since a provisioner inherits the environment, and would
 * pass the guard of any other folder with it.
 */
export const guardOptions = (guard: Guard | undefined): Option[] =>
  guard ? [option("var", `${GUARD_NAME}=${GUARD_VALUE}`)] : [];
