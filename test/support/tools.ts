// The real programs and providers that `npm test` installs. Scripts for plain Node import locations.mjs instead.
import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export {
  CLI,
  currentPulumi,
  fixtureBinary,
  MIRROR,
  NODE_SDK,
  PLATFORM,
  providerBinary,
  pulumiProgram,
  ROOT,
  TEST_ENV,
  toolPath,
} from "../../scripts/tools/locations.mjs";

/** An empty folder that is removed when the calling test ends. Call it inside a test, not in `beforeAll`. */
export function scratchDir(): string {
  let folder = "";
  // Registered first: outside a test this throws, and no folder is left behind.
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
  folder = realpathSync(mkdtempSync(join(tmpdir(), "spandrel-")));
  return folder;
}
