import { isProgram } from "./locate.js";

/**
 * The shell for a script that only hands on to another program. Debian's `sh` would drop a variable such as
 * `TF_VAR_my-name`. With `-p`, bash reads no file of the user's first.
 */
export const SHELL: readonly [string, ...string[]] = isProgram("/bin/bash") ? ["/bin/bash", "-p"] : ["/bin/sh"];
