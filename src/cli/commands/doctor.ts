import type { Command } from "commander";
import { EXIT } from "../../process/exit-status.js";
import { print, styled } from "../../process/terminal.js";
import { examples } from "../examples.js";

const LABELS = {
  ok: styled("green", "ok     "),
  warning: styled("yellow", "warning"),
  problem: styled("red", "problem"),
};

export function register(program: Command): void {
  program
    .command("doctor")
    .summary("say what is wrong with the project's set-up")
    .description("Checks the tools, the project's files and each provider. It changes and downloads nothing.")
    .addHelpText("after", examples("spandrel doctor"))
    .action(async () => {
      const { examine } = await import("../../commands/doctor/doctor.js");
      for await (const { level, message } of examine(process.cwd())) {
        print(LABELS[level], " ", message.replaceAll(/\n */g, "\n        "));
        if (level === "problem") process.exitCode = EXIT.failed;
      }
    });
}
