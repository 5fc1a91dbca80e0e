// Builds the Go fixture providers into the mirror.
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { goBuild } from "./go.mjs";
import { MIRROR, mirrorPath, ROOT, TOOLS } from "./locations.mjs";
import { FIXTURE_VERSION, PROGRAMS } from "./pins.mjs";
import { fingerprint } from "./step.mjs";

const MODULE = join(ROOT, "test", "fixtures", "providers");
// An empty GOROOT keeps another installation of Go out of the build.
const GO_ENV = { ...process.env, GOROOT: "", GOTOOLCHAIN: "local", GOWORK: "off", CGO_ENABLED: "0" };

export function fixtureBuild(name) {
  const target = mirrorPath(MIRROR, `spandrel/${name}`, FIXTURE_VERSION);
  const key = `${PROGRAMS.go} ${fingerprint(MODULE, ["go.mod", "go.sum", "internal", name])}`;
  const built = join(TOOLS, "fixtures", name);
  const once = { stamp: `${built}.stamp`, key, lock: join(TOOLS, "locks", "go") };
  return goBuild(
    { what: `the provider ${name}`, packages: [`./${name}`], cwd: MODULE, env: GO_ENV, ...once },
    (build) => {
      // Built aside and moved, since a test may be running the old binary.
      build("-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", built);
      mkdirSync(dirname(target), { recursive: true });
      renameSync(built, target);
    },
  );
}
