// Which version of a plugin a program asks for, where the engine does not say.
import * as z from "zod/mini";
import { parseJson } from "../../check/json-input.js";
import { type Copies, isSwitchedOn } from "../../project/wrap/search.js";
import { pulumiProjectDir } from "../preview/plugins.js";
import { runPulumi } from "./cli.js";

const listJson = z.array(z.object({ name: z.string(), kind: z.string(), version: z.string() }));

async function listed(name: string, dir: string): Promise<string | undefined> {
  const { stdout } = await runPulumi(["plugin", "ls", "--project", "--json"], dir);
  const plugins = listJson.safeParse(parseJson(stdout)).data ?? [];
  return plugins.findLast((each) => each.kind === "resource" && each.name === name)?.version || undefined;
}

/** The CLI lists only what is installed, and the engine installs nothing that it finds on PATH. */
export async function requiredVersion({ name, projectDir }: Copies): Promise<string | undefined> {
  // The gated program may have started a Pulumi of its own, in another project.
  const dir = pulumiProjectDir(process.cwd()) ?? projectDir;
  const version = await listed(name, dir);
  if (version !== undefined || isSwitchedOn("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION")) return version;
  await runPulumi(["plugin", "install", "--exact"], dir);
  return listed(name, dir);
}
