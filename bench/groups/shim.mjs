// Commands that plan nothing, through a shim, in a folder that has rules.
import { delimiter, join } from "node:path";
import { toolPath } from "../../scripts/tools/locations.mjs";
import { folderWith } from "../folder.mjs";
import { ENV, measure, spandrel } from "../measure.mjs";

const PROOFS = { version: /^OpenTofu v/, fmt: /^main\.tf/ };

function side(command, isShimmed) {
  return async () => {
    const cwd = folderWith({ "main.tf": "locals {\na=1\n}\n", "spandrel.yaml": "max-deletes: 0\n" });
    const shims = folderWith();
    if (isShimmed) await spandrel(["shim", shims], { cwd });
    const words = [
      isShimmed ? join(shims, "tofu") : toolPath("tofu"),
      command,
      ...(command === "fmt" ? ["-write=false"] : []),
    ];
    return () => measure(words, { cwd, env: { PATH: shims + delimiter + ENV.PATH }, proof: PROOFS[command] });
  };
}

export function shim() {
  const commands = Object.keys(PROOFS);
  return {
    runsPerRepeat: 10,
    sides: Object.fromEntries(
      commands.flatMap((command) => [
        [`shim ${command}`, side(command, true)],
        [`plain ${command}`, side(command, false)],
      ]),
    ),
    rows: commands.map((command) => ({
      name: `shim-${command}`,
      work: `\`tofu ${command}\` through a shim`,
      against: "plain",
      sides: [`shim ${command}`, `plain ${command}`],
      figure: "seconds",
      target: 0.03,
      isDifference: true,
    })),
  };
}
