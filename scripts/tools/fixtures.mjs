// Builds the Go fixture providers into the mirror.
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { MIRROR, mirrorPath, ROOT, TOOLS, toolPath } from "./locations.mjs";
import { FIXTURE_VERSION, PROGRAMS } from "./pins.mjs";
import { progress, run } from "./run.mjs";
import { fingerprint, step } from "./step.mjs";

const MODULE = join(ROOT, "test", "fixtures", "providers");
// An empty GOROOT keeps another installation of Go out of the build.
const GO_ENV = { ...process.env, GOROOT: "", GOTOOLCHAIN: "local", GOWORK: "off", CGO_ENABLED: "0" };

export async function buildFixture(name) {
  const target = mirrorPath(MIRROR, `spandrel/${name}`, FIXTURE_VERSION);
  const key = `${PROGRAMS.go} ${fingerprint(MODULE, ["go.mod", "go.sum", "internal", name])}`;
  const folder = join(TOOLS, "fixtures");
  await step({ stamp: join(folder, `${name}.stamp`), key, lock: join(TOOLS, "locks", "go") }, () => {
    progress(`building the provider ${name}`);
    // Built aside and moved, since a test may be running the old binary.
    const built = join(folder, name);
    const flags = ["-trimpath", "-buildvcs=false", "-ldflags=-s -w"];
    run(toolPath("go"), ["build", ...flags, "-o", built, `./${name}`], { cwd: MODULE, env: GO_ENV });
    mkdirSync(dirname(target), { recursive: true });
    renameSync(built, target);
  });
}
