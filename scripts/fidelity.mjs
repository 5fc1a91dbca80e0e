// The long run of the differential test against OpenTofu: npm run fidelity -- [SEED] [STEPS]
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./tools/locations.mjs";

const [seed = String(Date.now()), steps = "5000", ...rest] = process.argv.slice(2);
if (!/^[1-9]\d{0,6}$/.test(steps) || rest.length > 0) {
  console.error("usage: npm run fidelity -- [SEED] [STEPS]");
  process.exit(2);
}

const vitest = join(ROOT, "node_modules", "vitest", "vitest.mjs");
const env = { ...process.env, FIDELITY_SEED: seed, FIDELITY_STEPS: steps };
const files = ["protocol-5", "protocol-6", "ignore-rules"].map((name) => `test/fidelity/${name}.test.ts`);
const { status } = spawnSync(process.execPath, [vitest, "run", ...files], { cwd: ROOT, env, stdio: "inherit" });
process.exitCode = status ?? 2;
