import { appendFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { folderWith, snapshot, spandrel } from "../support/cli.js";
import {
  realRelease,
  smallRelease,
  startNetworkMirror,
  startRegistry,
  zhOf,
  zipOf,
  zipPath,
} from "../support/registry.js";
import { FAILING, stackWith } from "../support/stack.js";
import { PLATFORM, providerBinary, scratchDir } from "../support/tools.js";

test("a lock made against a registry installs from a network mirror, and admits no other binary", async () => {
  const release = await realRelease("random", "3.9.0");
  const others = await Promise.all(["3.8.0", "4.0.0-rc.1"].map((version) => smallRelease(release.name, version)));
  const registry = await startRegistry([release, ...others]);
  const source = `${registry.host}/hashicorp/random`;

  const author = folderWith({ "Pulumi.yaml": "name: story\nruntime: nodejs\n" });
  const online = { ...registry.env, SPANDREL_MIRROR: undefined, SPANDREL_CACHE_DIR: scratchDir() };
  expect(await spandrel(author, ["add", source], online)).toEqual({
    status: 0,
    stdout: `Installed random 3.9.0 (${source})\n`,
    stderr: expect.stringMatching(/^Downloading .*\nDownloaded /m),
  });
  const committed = Object.fromEntries(
    ["Pulumi.yaml", "spandrel.yaml", "spandrel.lock"].map((file) => [file, readFileSync(join(author, file), "utf8")]),
  );
  expect(parse(committed["spandrel.lock"]).providers.random.hashes).toEqual([
    expect.stringMatching(/^h1:/),
    ...Object.values(release.zips).flatMap(zhOf).sort(),
  ]);

  // This mirror vouches for its own forgery, so only the lock can tell.
  const forged = await zipOf({ [basename(providerBinary("random", "3.9.0"))]: "#!/bin/sh\n" });
  const forger = await startNetworkMirror([{ ...release, zips: { [PLATFORM]: forged } }], { host: registry.host });
  const mirror = await startNetworkMirror([release], { host: registry.host });
  const env = { ...mirror.env, SPANDREL_MIRROR: `${mirror.url}/mirror/`, SPANDREL_CACHE_DIR: scratchDir() };
  const clone = await stackWith({ files: committed, env });
  registry.requests.length = 0;

  const before = snapshot(clone.dir);
  const misled = { ...env, SPANDREL_MIRROR: `${forger.url}/mirror/` };
  expect(await spandrel(clone.dir, ["install", "--frozen"], misled)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("does not match any checksum in the lock"),
  });
  expect(snapshot(clone.dir)).toEqual(before);

  await clone.spandrel("install", "--frozen");
  expect(snapshot(clone.dir)).toMatchObject(committed);

  const { binary } = JSON.parse(readFileSync(join(clone.dir, ".spandrel/plugins/random/installed.json"), "utf8"));
  appendFileSync(binary, "tampered");
  const program = ({ random }) => new random.Pet("pet", { prefix: "my" }).id;
  expect((await clone.up(program, FAILING)).text).toContain("has changed since it was checked against spandrel.lock");
  expect(clone.resources()).toEqual({});

  await clone.spandrel("install", "--frozen");
  expect((await clone.up(program)).outputs).toMatch(/^my-/);
  expect(mirror.requests.filter(({ path }) => path === zipPath(release))).toHaveLength(2);
  expect(registry.requests).toEqual([]);
});
