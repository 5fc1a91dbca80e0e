// A flag that is newer than Spandrel. Pulumi's own help says whether it takes a value, and which commands have it.
import { capture } from "../../process/capture.js";
import type { Command } from "../../process/run.js";
import { type CommandLine, type DescribedFlag, flagsInHelp, isUndescribed, parseCommandLine } from "./command-line.js";

export async function flagsOf({ program, env }: Command, name: string): Promise<DescribedFlag[]> {
  // Some flags are hidden without these.
  const revealing = { PULUMI_DEBUG_COMMANDS: "true", PULUMI_EXPERIMENTAL: "true" };
  return flagsInHelp((await capture({ program, args: [name, "--help"], env: { ...env, ...revealing } })).stdout);
}

/** The line as it is read with that help, and the names of such flags as `up` has and `preview` lacks. */
export async function withNewerFlags(
  command: Command,
  line: CommandLine,
): Promise<{ line: CommandLine; updateOnly: string[] }> {
  if (line.kind === "harmless" || line.kind === "uncheckable" || !line.flags.some(isUndescribed))
    return { line, updateOnly: [] };
  const [own, ofPreview] = await Promise.all([
    flagsOf(command, line.kind),
    line.kind === "up" ? flagsOf(command, "preview") : undefined,
  ]);
  const lacking = ofPreview ? own.filter(({ name }) => !ofPreview.some((each) => each.name === name)) : [];
  return { line: parseCommandLine(command.args, command.env, own), updateOnly: lacking.map(({ name }) => name) };
}
