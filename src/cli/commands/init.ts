import type { Command } from "commander";
import type { DataHolder } from "../../commands/init/holders.js";
import { print, styled, warn } from "../../process/terminal.js";
import { examples } from "../examples.js";

function printHolder({ address, isGuarded, reason, stopped, open }: DataHolder): void {
  const rule = reason?.kind === "lifted" ? reason.by : reason?.rule;
  const by = rule ? `  (${rule.action} at ${rule.file}:${rule.line})` : "";
  print("  ", isGuarded ? styled("green", "guarded  ") : styled("yellow", "unguarded"), ` ${address}${by}`);
  if (stopped.length > 0) print(`              against ${stopped.join(", and ")}`);
  if (open.length > 0) print(`              not against ${open.join(", or ")}`);
}

async function run({ stack }: { stack?: string }): Promise<void> {
  const { DATA_PACK, DELETE_PACK, includeOf, init } = await import("../../commands/init/init.js");
  const { shownPath } = await import("../../yaml/text.js");
  const { engine, providers, packs, stopsOnlyDeletes, file, isWritten, holders, warnings } = await init(
    process.cwd(),
    stack,
  );
  print(`Providers: ${providers.join(", ") || "none found"}`);
  if (isWritten) {
    print(`Wrote ${shownPath(file)}, which includes ${packs.join(" and ")}.`);
  } else {
    print(`${shownPath(file)} already exists, so nothing was written.`);
    if (packs.length > 0) print(`To use the packs that fit, add to it:\n\n${includeOf(packs)}`);
  }
  if (stopsOnlyDeletes)
    print(
      `${DELETE_PACK} stops only deletes. To stop the updates that lose data too, such as a shorter retention, include ` +
        `${DATA_PACK} in its place.`,
    );
  if (holders?.length === 0) print("The state has nothing that the packs know to hold data.");
  else if (holders) print("What holds data in the state:");
  holders?.forEach(printHolder);
  for (const warning of warnings) warn(warning);
  print(`Rules hold in a run through Spandrel: spandrel exec -- ${engine} ${engine === "pulumi" ? "up" : "apply"}`);
}

export function register(program: Command): void {
  program
    .command("init")
    .summary("write a first spandrel.yaml, and list what in the state holds data")
    .description(
      "Finds the providers of a root module, a Terragrunt unit or a Pulumi project, includes the packs that fit, " +
        "and lists the resources in state that hold data and what the rules guard each against. It overwrites nothing.",
    )
    .option("-s, --stack <name>", "the Pulumi stack to read (default: the selected one)")
    .addHelpText("after", examples("spandrel init", "spandrel init --stack prod"))
    .action(run);
}
