import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { openProvider } from "../../src/plugin/open.js";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { isRunning } from "../support/processes.js";
import { providerBinary, scratchDir } from "../support/tools.js";

afterEach(() => vi.unstubAllEnvs());

function program(content, mode = 0o755) {
  const path = join(scratchDir(), "terraform-provider-odd");
  writeFileSync(path, content);
  chmodSync(path, mode);
  return path;
}

const start = (binary) => openProvider(binary, { cwd: "." });

test.each([
  [
    "exits",
    "#!/bin/sh\necho 'no licence file' >&2; exit 3",
    /did not start: it exited with status 3\.\nIts last output:\n {2}no licence file/,
  ],
  ["is no plugin", "#!/bin/sh\necho hello", /not a Terraform provider: its first line of output was "hello"/],
  ["is too old", "#!/bin/sh\necho '1|4|unix|/nowhere|netrpc'", /speaks plugin protocol 4/],
  ["does not listen", '#!/bin/sh\necho "1|5|unix|$0.socket|grpc|"; sleep 60', /failed to answer GetProviderSchema/],
  ["is for Windows", "MZ\x90\x00", /built for another platform \(Windows\)/],
])("a provider that %s gets an error that says so", async (_, content, message) => {
  vi.stubEnv("SPANDREL_CACHE_DIR", scratchDir());
  await expect(start(program(content))).rejects.toThrow(message);
});

test("a file that is missing or not executable is named", async () => {
  await expect(start(join(scratchDir(), "gone"))).rejects.toThrow(/gone cannot be run: there is no such file/);
  await expect(start(program("#!/bin/sh", 0o644))).rejects.toThrow(/not executable/);
});

test("a provider that hangs at start is given up on, and ended with its children", async () => {
  vi.stubEnv("SPANDREL_START_TIMEOUT", "1");
  const binary = program('#!/bin/sh\nsleep 600 & echo $! > "$0.pid"; wait');
  await expect(start(binary)).rejects.toThrow(/did not answer within 1 seconds/);
  await expect.poll(() => isRunning(Number(readFileSync(`${binary}.pid`, "utf8"))), { timeout: 10_000 }).toBe(false);
});

test("a schema is asked for once, and again if its cache is damaged", async () => {
  const cache = scratchDir();
  vi.stubEnv("SPANDREL_CACHE_DIR", cache);
  const binary = program(`#!/bin/sh\necho >> "$0.starts"; exec "${providerBinary("random")}"`);
  const load = async () => [
    (await loadSchema(binary)).resources.get("random_password").version,
    readFileSync(`${binary}.starts`).length,
  ];

  expect([await load(), await load()]).toEqual([
    [3, 1],
    [3, 1],
  ]);
  const folder = join(cache, "schemas", "v1");
  const file = join(folder, readdirSync(folder)[0]);
  writeFileSync(file, readFileSync(file).subarray(0, -1));
  expect([await load(), await load()]).toEqual([
    [3, 2],
    [3, 2],
  ]);
});
