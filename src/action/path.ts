// What the action puts on PATH for the job's later steps.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import * as core from "@actions/core";
import { exec } from "@actions/exec";
import { selfCommand } from "../distribution/self-command.js";

export function addSpandrel(scratch: string): void {
  const folder = join(scratch, "bin");
  mkdirSync(folder);
  symlinkSync(selfCommand("cli")[1], join(folder, "spandrel"));
  core.addPath(folder);
}

export async function addShims(scratch: string): Promise<void> {
  const [folder, [node, cli]] = [join(scratch, "shims"), selfCommand("cli")];
  await exec(`"${node}"`, [cli, "shim", folder]);
  core.addPath(folder);
}
