// A JavaScript project under the real Pulumi CLI and its Node.js language host.
import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pulumiFolder, ROOT, toolPath } from "../scripts/tools/locations.mjs";
import { folderWith } from "./folder.mjs";
import { ENV, measure, spandrel } from "./measure.mjs";

export const PLUGIN = /pulumi-plugin\.js/;

/** The program reads its size from `SIZE`. `provider` is what `spandrel add` takes. */
export async function stackWith({ program, provider, rules, env: moreEnv, cli = toolPath("pulumi") }) {
  const dir = folderWith({
    "Pulumi.yaml": "name: bench\nruntime:\n  name: nodejs\n  options: { typescript: false }\n",
    "package.json": '{ "main": "index.js" }',
    "index.js": `const pulumi = require("@pulumi/pulumi");\nconst size = Number(process.env.SIZE);\n${program}\n`,
  });
  for (const folder of ["backend", "node_modules/@pulumi"]) mkdirSync(join(dir, folder), { recursive: true });
  symlinkSync(join(ROOT, "node_modules/@pulumi/pulumi"), join(dir, "node_modules/@pulumi/pulumi"));
  const env = {
    PATH: [pulumiFolder("early"), ENV.PATH].join(delimiter),
    PULUMI_HOME: join(dir, "home"),
    PULUMI_BACKEND_URL: `file://${join(dir, "backend")}`,
    ...moreEnv,
  };
  const pulumi = (args, { size = 1, env: extra, ...options } = {}) =>
    measure([cli, ...args, "--non-interactive", "--color=never"], {
      cwd: dir,
      env: { ...env, SIZE: String(size), ...extra },
      ...options,
    });
  if (provider) await spandrel(["add", ...provider], { cwd: dir, env });
  if (rules) appendFileSync(join(dir, "spandrel.yaml"), `\nrules: ${JSON.stringify(rules)}\n`);
  await pulumi(["stack", "init", "bench"]);

  return {
    dir,
    up: (options) => pulumi(["up", "--yes", "--skip-preview"], options),
    preview: (options) => pulumi(["preview"], options),

    /** A preview that must find this many resources, the stack's own included, and nothing to do. */
    unchanged: (count, options) =>
      pulumi(["preview", "--expect-no-changes"], { proof: new RegExp(`^ +${count} unchanged$`, "m"), ...options }),

    /** Copies the stored resource `r0` to `r1`, `r2` and so on. Creating each would rewrite the whole state each time. */
    multiply(size) {
      const path = join(dir, "backend/.pulumi/stacks/bench/bench.json");
      const state = JSON.parse(readFileSync(path, "utf8"));
      const { resources } = state.checkpoint.latest;
      const first = resources.find(({ urn }) => urn.endsWith("::r0"));
      for (let at = 1; at < size; at++) resources.push({ ...first, urn: first.urn.replace(/0$/, at) });
      writeFileSync(path, JSON.stringify(state));
    },
  };
}
