import { dirname } from "node:path";
import { capture } from "../../process/capture.js";
import { isShim, locate, programsNamed, SHIMMED } from "../../process/locate.js";
import { type Diagnostic, ok, problem, warning } from "./tools.js";

const TIMEOUT_MS = 30_000;

/** `capture` goes past a shim that it is given, so a shell is asked to run it. */
async function faultOf(shim: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const quiet = { ...env, PULUMI_SKIP_UPDATE_CHECK: "true", CHECKPOINT_DISABLE: "1" };
  const args = ["-c", '"$0" version', shim];
  const { stderr } = await capture({ program: "/bin/sh", args, env: quiet, timeoutMs: TIMEOUT_MS });
  return /^error: (.*`spandrel shim`.*)/m.exec(stderr)?.[1];
}

/** For each engine that is installed, whether its name leads to a shim. */
export async function examineShims(env: NodeJS.ProcessEnv): Promise<Diagnostic[]> {
  if (process.platform === "win32") return [];
  const found: Diagnostic[] = [];
  const bare: string[] = [];
  for (const name of SHIMMED.filter((each) => locate(each, env))) {
    const programs = programsNamed(name, env);
    const shim = programs.find(isShim);
    if (shim === undefined) bare.push(name);
    else if (shim !== programs[0]) {
      const cause = `${programs[0]} shadows the shim ${shim}, so \`${name}\` has no rules.`;
      found.push(problem(`${cause} Put ${dirname(shim)} first on PATH, after any version manager has set it.`));
    } else {
      const fault = await faultOf(shim, env);
      found.push(fault ? problem(fault) : ok(`${name} is the shim ${shim}, in front of ${locate(name, env)}`));
    }
  }
  if (bare.length === 0) return found;
  return [
    ...found,
    warning(`PATH has no shim for ${bare.join(", ")}: rules need \`spandrel exec\`. Run \`spandrel shim\`.`),
  ];
}
