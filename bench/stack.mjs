// A JavaScript project under the real Pulumi CLI.
import { appendFileSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ROOT, toolPath } from "../scripts/tools/locations.mjs";
import { folderWith } from "./folder.mjs";
import { measure, spandrel } from "./measure.mjs";

const RUNNER = fileURLToPath(new URL("pulumi.mjs", import.meta.url));
export const PLUGIN = /pulumi-plugin\.js/;

/** As Pulumi's cmd/run/run.js loads a TypeScript program, which by default is type-checked on every run. */
const TS_NODE = `const { tsnodeRequire, typescriptRequire } = require("@pulumi/pulumi/tsutils").typeScriptRequireStrings();
const compilerOptions = { strict: true, target: "es2022", module: "commonjs", moduleResolution: "node", skipLibCheck: true };
require(tsnodeRequire).register({ compiler: typescriptRequire, transpileOnly: false, skipProject: true, compilerOptions });
require("./program.ts");
`;

/** The program reads its size from `SIZE`. `typescript` is a whole program in its place. `provider` is what `spandrel add` takes. */
export async function stackWith({ program, typescript, provider, rule, config = {}, env: moreEnv }) {
  const dir = folderWith({
    "Pulumi.yaml": "name: bench\nruntime: nodejs\n",
    "Pulumi.bench.yaml": `config: ${JSON.stringify(config)}\n`,
    "package.json": '{ "main": "index.js" }',
    "index.js": typescript
      ? TS_NODE
      : `const pulumi = require("@pulumi/pulumi");\nconst size = Number(process.env.SIZE);\n${program}\n`,
    ...(typescript && { "program.ts": typescript }),
  });
  for (const folder of ["backend", "node_modules/@pulumi"]) mkdirSync(join(dir, folder), { recursive: true });
  symlinkSync(join(ROOT, "node_modules/@pulumi/pulumi"), join(dir, "node_modules/@pulumi/pulumi"));
  const env = {
    PULUMI_HOME: join(dir, "home"),
    PULUMI_BACKEND_URL: `file://${join(dir, "backend")}`,
    ...moreEnv,
  };
  const pulumi = (args, { size = 1, env: extra, ...options } = {}) =>
    measure([process.execPath, RUNNER, ...args, "--non-interactive", "--color=never"], {
      cwd: dir,
      env: { ...env, SIZE: String(size), ...extra },
      ...options,
    });
  if (provider) await spandrel(["add", ...provider], { cwd: dir, env });
  if (rule) appendFileSync(join(dir, "spandrel.yaml"), `\nrules: [${rule}]\n`);
  await measure([toolPath("pulumi"), "stack", "init", "bench"], { cwd: dir, env });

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
