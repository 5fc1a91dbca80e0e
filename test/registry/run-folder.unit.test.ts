// Only root can mount a folder `noexec`, so the one call that would notice it is stood in for.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { makeRunFolder } from "../../src/registry/run-folder.js";
import { scratchDir } from "../support/tools.js";

const noexec = vi.hoisted((): string[] => []);
vi.mock("../../src/process/locate.js", () => ({ isProgram: (path) => !noexec.some((dir) => path.startsWith(dir)) }));

test("a run's folder is the first from which a program can run, and nothing is left in the others", () => {
  const [temporary, cache] = [scratchDir(), join(scratchDir(), "new")];
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("TMPDIR", temporary).stubEnv("SPANDREL_CACHE_DIR", cache);
  expect(dirname(makeRunFolder())).toBe(temporary);
  noexec.push(temporary);
  expect(dirname(makeRunFolder())).toBe(cache);
  noexec.push(cache);
  expect(makeRunFolder).toThrow("mounted `noexec`");
  expect([temporary, cache].map((dir) => readdirSync(dir).length)).toEqual([1, 1]);
});
