import { linkSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { binaryHash } from "../../src/registry/binary-hash.js";
import { sha256 } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";

const [FIRST, SECOND] = [Buffer.alloc(1 << 20, 1), Buffer.alloc(1 << 20, 2)];

function write(path, bytes, time) {
  writeFileSync(path, bytes);
  utimesSync(path, time, time);
}

test("a hash is remembered across hard links, until the file's time moves or the memo is damaged", async () => {
  const { home, cache } = newUser();
  const path = join(home, "binary");
  write(path, FIRST, 1000);
  expect(await binaryHash(path)).toBe(sha256(FIRST));

  // Other bytes under the same time show that the file is not read again.
  write(path, SECOND, 1000);
  linkSync(path, `${path}-link`);
  expect(await binaryHash(`${path}-link`)).toBe(sha256(FIRST));

  const memo = join(cache, "hashes", readdirSync(join(cache, "hashes"))[0]);
  writeFileSync(memo, `0000${readFileSync(memo, "utf8").slice(4)}`);
  expect(await binaryHash(path)).toBe(sha256(SECOND));
  expect(readFileSync(memo, "utf8")).toContain(sha256(SECOND));

  write(path, FIRST, 1001);
  expect(await binaryHash(path)).toBe(sha256(FIRST));
});

test("a cache that cannot be written is no failure, and a missing file is a clear one", async () => {
  const { home } = newUser();
  const path = join(home, "binary");
  write(path, FIRST, 1000);
  vi.stubEnv("SPANDREL_CACHE_DIR", join(path, "cache"));
  expect(await binaryHash(path)).toBe(sha256(FIRST));
  await expect(binaryHash(join(home, "gone"))).rejects.toThrow(/cannot read .*gone/);
  await expect(binaryHash(home)).rejects.toThrow("not a regular file");
});
