// A build of Go programs, in two parts: all downloads come before the first of the slow compilations.
import { spawnSync } from "node:child_process";
import { relative } from "node:path";
import { ROOT, toolPath } from "./locations.mjs";
import { progress, run } from "./run.mjs";
import { isDone, step } from "./step.mjs";

/** Fetches just the modules that these packages import. `go mod download` would fetch all that go.mod names. */
export function downloadModules(packages, { cwd, env }) {
  const { status, error, stderr } = spawnSync(toolPath("go"), ["list", "-deps", "-f", "{{/* */}}", ...packages], {
    cwd,
    env,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
  });
  if (error) throw error;
  if (status === 0) return;
  // Go repeats a module's failure for each import of it.
  const lines = stderr.split("\n").filter((line) => line && !line.startsWith("go: downloading"));
  const modules = lines.flatMap((line) => /(?:^|\s)([^\s/][^\s@]*@v[^\s/:]+: .*)/.exec(line)?.[1] ?? []);
  const causes = new Set(modules.length > 0 ? modules : lines);
  throw new Error([...causes].map((cause) => `Go modules of ${relative(ROOT, cwd)}: ${cause}`).join("\n"));
}

/** `compile` is given a function that runs `go build` with these flags, and without the network. */
export function goBuild({ what, packages, cwd, env, ...once }, compile) {
  const build = (...flags) =>
    run(toolPath("go"), ["build", ...flags, ...packages], { cwd, env: { ...env, GOPROXY: "off" } });
  return {
    download() {
      if (isDone(once)) return;
      progress(`downloading the Go modules of ${what}`);
      downloadModules(packages, { cwd, env });
    },
    compile: () =>
      step(once, () => {
        progress(`building ${what}`);
        compile(build);
      }),
  };
}
