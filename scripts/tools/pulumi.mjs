// Builds the current Pulumi CLI and the language hosts that conda-forge lacks, from Go modules.
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PULUMI_GO_ENV, PULUMI_MODULE, pulumiFolder, TOOLS, toolPath } from "./locations.mjs";
import { CURRENT_PULUMI, PROGRAMS, PULUMI_BUILDS } from "./pins.mjs";
import { progress, run } from "./run.mjs";
import { fingerprint, step } from "./step.mjs";

// Without a version, the CLI fails every check for a minimum one.
const LINKER_FLAGS = `-ldflags=-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${CURRENT_PULUMI}`;

export async function buildPulumi(group) {
  const { module, packages } = PULUMI_BUILDS[group];
  const cwd = join(PULUMI_MODULE, module);
  const sources = fingerprint(cwd, ["go.mod", "go.sum", ...packages.filter((name) => name.startsWith("./"))]);
  const key = [PROGRAMS.go, PULUMI_GO_ENV.GOFLAGS, LINKER_FLAGS, ...packages, sources].join("\n");
  const folder = pulumiFolder(group);
  await step({ stamp: `${folder}.stamp`, key, lock: join(TOOLS, "locks", "pulumi") }, () => {
    progress(`building Pulumi's programs (${group}), which takes minutes the first time`);
    // Built aside and moved, since a test may be running the old binaries.
    const built = `${folder}.new`;
    rmSync(built, { recursive: true, force: true });
    const env = { ...process.env, ...PULUMI_GO_ENV };
    run(toolPath("go"), ["build", LINKER_FLAGS, "-o", `${built}/`, ...packages], { cwd, env });
    mkdirSync(folder, { recursive: true });
    for (const file of readdirSync(built)) renameSync(join(built, file), join(folder, file));
    rmSync(built, { recursive: true });
  });
}
