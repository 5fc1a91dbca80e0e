// Runs Pulumi through `spandrel exec`, on a stack from `stackWith` or `depotStack`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import { serveProgram } from "../../scripts/inline-pulumi.mjs";
import { pulumi } from "./stack.js";
import { CLI, toolPath } from "./tools.js";

/**
 * `spandrel exec [--allow ...] -- pulumi ARGS`. `program` is an inline one, as for `stack.up`, and the gate runs it
 * twice; leave it out for a destroy. `binary` is the oldest Pulumi unless given. `wrap` may put another command around
 * the whole, and `onStart` receives the child process. It resolves with `{ status, ok, stdout, stderr, text }`.
 */
export async function gated(
  stack,
  args: string[],
  program?,
  { allow = [], env = {}, binary = toolPath("pulumi"), cwd = stack.dir, wrap = (words) => words, onStart } = {},
) {
  const require = createRequire(join(stack.dir, "index.js"));
  const sdks = new Proxy({}, { get: (_, name) => (name === "pulumi" ? pulumi : require(`./sdks/${String(name)}`)) });
  const host = program && (await serveProgram(async () => void (await program(sdks))));
  try {
    const allowing = allow.flatMap((pattern) => ["--allow", pattern]);
    const words = [process.execPath, CLI, "exec", ...allowing, "--", binary, ...args, ...(host?.args ?? [])];
    const [command, ...rest] = wrap(words);
    const child = spawn(command, rest, { cwd, env: { ...stack.env, NO_COLOR: "1", FORCE_COLOR: undefined, ...env } });
    const output = { stdout: "", stderr: "", text: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (chunk) => {
        output[name] += chunk;
        output.text += chunk;
      });
    }
    onStart?.(child, output);
    const [status] = await once(child, "close");
    return { status, ok: status === 0, ...output };
  } finally {
    host?.close();
  }
}
