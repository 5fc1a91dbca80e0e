// Spandrel ships as an npm package, which Node.js runs, and as a single executable. This is how either starts itself.
import { fileURLToPath } from "node:url";

/** scripts/build-binary.mjs defines it. */
declare const SINGLE_EXECUTABLE: true | undefined;

export const isSingleExecutable: boolean = typeof SINGLE_EXECUTABLE !== "undefined";

/** The programs of src/bin. */
export type Entry =
  "cli" | "front-plugin" | "pulumi-parameterized" | "pulumi-plugin" | "terraform-plugin" | "wrap-plugin";

/** As the single executable's first argument, followed by an `Entry`. */
export const ENTRY_OPTION = "--entry=";

/** Node.js and a script, or the single executable and its option. The entry's own arguments follow. */
export type SelfCommand = readonly [program: string, entry: string];

export function selfCommand(entry: Entry): SelfCommand {
  if (isSingleExecutable) return [process.execPath, ENTRY_OPTION + entry];
  // Every chunk of the bundle lies directly in dist/.
  return [process.execPath, fileURLToPath(new URL(`${entry}.js`, import.meta.url))];
}
