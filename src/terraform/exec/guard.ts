// The guard is a required variable that only `exec` sets, so that a run without Spandrel fails
// (docs/reference/terraform.md).
import { UserError } from "../../errors/user-error.js";
import { filesOfModule, type ModuleFile, moduleDirs, readBy, settingsIn } from "../../hcl/modules.js";
import type { Setting } from "../../hcl/syntax.js";
import { type Option, option } from "./command-line.js";
import { dataDir, type Folder } from "./installed.js";
import { GUARD_NAME, GUARD_VARIABLE } from "./session.js";

/** How a root module declares the variable. */
export interface Guard {
  /** A saved plan does not hold its value, so the apply must be given it again. */
  readonly isEphemeral: boolean;
  /** As the first release had it. In a run with `-target`, any answer passes it. */
  readonly isString: boolean;
  /** The rule file that it was written for, from the module's folder. */
  readonly rulesFile?: string | undefined;
}

const RULES_FILE = /^The rules of ((?:\.\.\/)*spandrel\.yaml) /;

/**
 * Under `-target` the engines neither validate a variable nor check its type. But they parse the answer for an object as
 * an expression, which Enter and `yes` are not. Their error for a missing value advises `-var`, and quotes the first line.
 */
export const guardText = ({ isEphemeral, rulesFile }: Omit<Guard, "isString">): string =>
  `variable "${GUARD_NAME}" { # Do not set this, even with -var. Run the command through \`spandrel exec --\`.
  description = "The rules of ${rulesFile ?? "Spandrel"} hold here. Press Ctrl-C, and run the command through \`spandrel exec --\`."
  type        = object({ rules = string })
${isEphemeral ? "  ephemeral   = true\n" : ""}  validation {
    condition     = var.${GUARD_NAME}.rules == "in-force"
    error_message = "Do not set this variable. Run the command through \`spandrel exec --\`."
  }
}
`;

export const isOfGuard = ({ path }: Setting): boolean => path[0] === "variable" && path[1] === GUARD_NAME;

/** Undefined if these files do not declare it. The engine refuses a `-var` that is not declared. */
export function guardIn(files: readonly ModuleFile[], engine: Folder["engine"]): Guard | undefined {
  try {
    const settings = settingsIn(readBy(engine, files), new RegExp(GUARD_NAME)).filter(isOfGuard);
    if (settings.length === 0) return undefined;
    const [ephemeral, type, description] = ["ephemeral", "type", "description"].map((name) =>
      settings.findLast(({ path }) => path[2] === name),
    );
    return {
      isEphemeral: ephemeral?.value === "true",
      isString: type === undefined || type.value === "string",
      rulesFile: RULES_FILE.exec(description?.value ?? "")?.[1],
    };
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

const passFor = ({ isString }: Guard): string => (isString ? "rules-in-force" : '{rules="in-force"}');

/**
 * What satisfies the guard for one command. It is an option, since a provisioner inherits the environment, and would
 * pass the guard of any other folder with it.
 */
export const guardOptions = (guard: Guard | undefined): Option[] =>
  guard ? [option("var", `${GUARD_NAME}=${passFor(guard)}`)] : [];

/** The same for a command that plans nothing, and so runs no provisioner. */
export const guardEnv = (guard: Guard | undefined): NodeJS.ProcessEnv =>
  guard ? { [GUARD_VARIABLE]: passFor(guard) } : {};
