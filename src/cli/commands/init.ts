import type { Command } from "commander";
import type { DataHolder } from "../../commands/init/holders.js";
import type { Initialized } from "../../commands/init/init.js";
import { EXIT } from "../../process/exit-status.js";
import { print, printError, styled, warn } from "../../process/terminal.js";
import { examples } from "../examples.js";

function printHolder({ address, isGuarded, reason, stopped, open }: DataHolder): void {
  const rule = reason?.kind === "lifted" ? reason.by : reason?.rule;
  const by = rule ? `  (${rule.action} at ${rule.file}:${rule.line})` : "";
  print("  ", isGuarded ? styled("green", "guarded  ") : styled("yellow", "unguarded"), ` ${address}${by}`);
  if (stopped.length > 0) print(`              against ${stopped.join(", and ")}`);
  if (open.length > 0) print(`              not against ${open.join(", or ")}`);
}

async function printRules(result: Initialized): Promise<void> {
  const { DATA_PACK, DELETE_PACK, includeOf } = await import("../../commands/init/init.js");
  const { shownPath } = await import("../../yaml/text.js");
  const { providers, packs, stopsOnlyDeletes, file, isWritten, holders, warnings } = result;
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
}

const GUARD_VERBS = { written: "Wrote the guard into", renewed: "Renewed the guard in", current: "The guard is in" };

async function initWithGuards(stack: string | undefined): Promise<void> {
  const { initTree } = await import("../../commands/init/tree.js");
  const { shownPath } = await import("../../yaml/text.js");
  const units: string[] = [];
  let block: string | undefined;
  for await (const event of initTree(process.cwd(), stack)) {
    const name = shownPath(event.dir) || ".";
    if (event.kind === "initialized") {
      if (event.dir !== process.cwd()) print(styled("bold", `${name}:`));
      await printRules(event.result);
    } else if (event.kind === "failed") {
      printError(`${name}: ${event.message}`);
      process.exitCode = EXIT.error;
    } else if (event.result.kind !== "unit")
      print(`${GUARD_VERBS[event.result.kind]} ${shownPath(event.result.file)}.`);
    else if (event.result.block === undefined) print(`The unit ${name} has the guard.`);
    else {
      units.push(name);
      block = event.result.block;
    }
  }
  if (block)
    print(`To guard ${units.join(", ")}, add this to each terragrunt.hcl, or to a file that they include:\n\n${block}`);
  print(
    "The guard makes a run of tofu or terraform without Spandrel fail, so put `spandrel exec --` in front of each.",
  );
}

async function run({ stack, guard }: { stack?: string; guard?: true }): Promise<void> {
  if (guard) await initWithGuards(stack);
  else {
    const result = await (await import("../../commands/init/init.js")).init(process.cwd(), stack);
    const { engine } = result;
    await printRules(result);
    print(`Rules hold in a run through Spandrel: spandrel exec -- ${engine} ${engine === "pulumi" ? "up" : "apply"}`);
    if (engine !== "pulumi") print("To make any other run fail: spandrel init --guard");
  }
  print("To have every run on this machine go through Spandrel by itself: spandrel shim");
}

export function register(program: Command): void {
  program
    .command("init")
    .summary("write a first spandrel.yaml, and list what in the state holds data")
    .description(
      "Finds the providers of a root module, a Terragrunt unit or a Pulumi project, includes the packs that fit, " +
        "and lists the resources in state that hold data and what the rules guard each against. It overwrites no rule file.",
    )
    .option("-s, --stack <name>", "the Pulumi stack to read (default: the selected one)")
    .option("--guard", "also write or renew the guard, in this root module and in all below")
    .addHelpText("after", examples("spandrel init", "spandrel init --guard", "spandrel init --stack prod"))
    .action(run);
}
