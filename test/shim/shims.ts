// A machine on which `spandrel shim` has been run.
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { folderWith, run, spandrel } from "../support/cli.js";
import { ok } from "../support/terraform.js";
import { scratchDir, TEST_ENV } from "../support/tools.js";

/** `behind` is the rest of PATH. `sh` runs a line in a shell whose profile has the line that `shim` printed. */
export async function withShims(env = {}, behind = [TEST_ENV.PATH]) {
  const folder = join(scratchDir(), "it's $HOME");
  const line = ok(await spandrel("/", ["shim", folder])).stdout;
  const sh = (cwd, command, more = {}) =>
    run(cwd, "/bin/bash", ["-c", line + command], { ...env, PATH: behind.join(delimiter), ...more });
  return { folder, sh, PATH: [folder, ...behind].join(delimiter) };
}

/** A folder that has these shell scripts. */
export function scripts(files) {
  const folder = folderWith(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, `#!/bin/bash\n${text}\n`])),
  );
  for (const name of Object.keys(files)) chmodSync(join(folder, name), 0o755);
  return folder;
}

/** The command that a refusal gives for allowing what it denied. */
export const allowingIn = ({ stderr }) => /SPANDREL_ALLOW=.*/.exec(stderr)[0];
