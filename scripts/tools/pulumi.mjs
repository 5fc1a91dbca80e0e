// Builds the current Pulumi CLI and the language hosts that conda-forge lacks, from Go modules.
import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { goBuild } from "./go.mjs";
import { PULUMI_GO_ENV, PULUMI_MODULE, pulumiFolder, TOOLS } from "./locations.mjs";
import { CURRENT_PULUMI, PROGRAMS, PULUMI_BUILDS } from "./pins.mjs";
import { fingerprint } from "./step.mjs";

// Without a version, the CLI fails every check for a minimum one.
const LINKER_FLAGS = `-ldflags=-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${CURRENT_PULUMI}`;

export function pulumiBuild(group) {
  const { module, packages } = PULUMI_BUILDS[group];
  const cwd = join(PULUMI_MODULE, module);
  const sources = fingerprint(cwd, ["go.mod", "go.sum", ...packages.filter((name) => name.startsWith("./"))]);
  const key = [PROGRAMS.go, PULUMI_GO_ENV.GOFLAGS, LINKER_FLAGS, ...packages, sources].join("\n");
  const folder = pulumiFolder(group);
  const once = { stamp: `${folder}.stamp`, key, lock: join(TOOLS, "locks", "pulumi") };
  const env = { ...process.env, ...PULUMI_GO_ENV };
  return goBuild({ what: `Pulumi's programs (${group})`, packages, cwd, env, ...once }, (build) => {
    // Built aside and moved, since a test may be running the old binaries.
    const built = `${folder}.new`;
    rmSync(built, { recursive: true, force: true });
    build(LINKER_FLAGS, "-o", `${built}/`);
    mkdirSync(folder, { recursive: true });
    for (const file of readdirSync(built)) renameSync(join(built, file), join(folder, file));
    rmSync(built, { recursive: true });
  });
}
