// OpenTofu installs from the same servers and folders: that shows them to be faithful, and gives the right hashes.
import { execFile } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, test } from "vitest";
import {
  OTHER_PLATFORM,
  type Release,
  realRelease,
  sha256,
  signingKey,
  smallRelease,
  startNetworkMirror,
  startRegistry,
  writePackedMirror,
  zhOf,
  zipOf,
} from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { MIRROR, PLATFORM, providerBinary, scratchDir, TEST_ENV, toolPath } from "../support/tools.js";

/** Runs tofu on a module that requires these providers, and returns its lock by `namespace/type`. */
async function tofu(args: string[], providers: Record<string, unknown>, config = "") {
  const cwd = scratchDir();
  writeFileSync(join(cwd, "main.tf.json"), JSON.stringify({ terraform: { required_providers: providers } }));
  writeFileSync(join(cwd, "cli.tfrc"), config);
  const env = { ...TEST_ENV, SSL_CERT_FILE: process.env.SSL_CERT_FILE, TF_CLI_CONFIG_FILE: join(cwd, "cli.tfrc") };
  const { stdout } = await promisify(execFile)(toolPath("tofu"), args, { cwd, env });
  const blocks = readFileSync(join(cwd, ".terraform.lock.hcl"), "utf8").split(/^provider /m);
  const lock = blocks.slice(1).map((block) => ({
    type: /\/([^/"]+)"/.exec(block)?.[1],
    version: /version += "(.*)"/.exec(block)?.[1],
    hashes: block.match(/(h1|zh):[^"]+/g) as string[],
  }));
  return { stdout, lock };
}

const mirrorConfig = (kind: string, setting: string) => `provider_installation {\n${kind} {\n${setting}\n}\n}`;
const h1s = (hashes: readonly string[]) => hashes.filter((hash) => hash.startsWith("h1:"));

let release: Release;
beforeAll(async () => {
  release = await realRelease("random");
});

test("a signed release from a registry gives OpenTofu's hashes, and the real binary", async () => {
  const registry = await startRegistry([release], await signingKey({ type: "rsa" }));
  const user = newUser(registry.env);
  const source = `${registry.host}/hashicorp/random`;
  const { stdout, lock } = await tofu(["init", "-no-color"], { random: { source } });
  const { version, hashes, binary } = await user.get(source);

  expect(lock).toEqual([{ type: "random", version, hashes }]);
  expect(hashes).toEqual(expect.arrayContaining(zhOf(release.zips[OTHER_PLATFORM])));
  const keyId = /signed, key ID (\w+)/.exec(stdout)?.[1];
  expect(user.events[0]).toEqual({ kind: "note", message: `${source} ${version} is signed with key ${keyId}.` });
  expect(sha256(readFileSync(binary))).toBe(sha256(readFileSync(providerBinary("random"))));
  expect(statSync(binary).mode & 0o100).toBeTruthy();
  const total = release.zips[PLATFORM].length;
  expect(user.events[1]).toMatchObject({ kind: "download-start", total });
  expect(user.events.at(-2)).toMatchObject({ kind: "download-bytes", received: total, total });
  expect(user.events.at(-1)).toMatchObject({ kind: "download-end", received: total, outcome: "done" });
});

test("a network mirror and a packed one give OpenTofu's hashes for every platform", async () => {
  const mirror = await startNetworkMirror([release], { hashesOf: () => [] });
  const url = `${mirror.url}/mirror/`;
  const user = newUser({ ...mirror.env, SPANDREL_MIRROR: url });
  const providers = { random: { source: "hashicorp/random" } };
  const installed = await tofu(["init"], providers, mirrorConfig("network_mirror", `url = "${url}"`));
  const { hashes } = await user.get("hashicorp/random");
  expect(hashes).toEqual(expect.arrayContaining(installed.lock[0].hashes));

  const packed = writePackedMirror(scratchDir(), [release]);
  const platforms = [`-platform=${PLATFORM}`, `-platform=${OTHER_PLATFORM}`];
  const { lock } = await tofu(["providers", "lock", `-fs-mirror=${packed}`, ...platforms], providers);
  expect(hashes).toEqual([...h1s(lock[0].hashes), ...Object.values(release.zips).flatMap(zhOf).sort()]);
  expect((await newUser({ SPANDREL_MIRROR: packed }).get("hashicorp/random")).hashes).toEqual(hashes);
});

test("an unpacked mirror gives OpenTofu's hash, and is used in place", async () => {
  const user = newUser({ SPANDREL_MIRROR: MIRROR });
  const { version, hashes, binary } = await user.get("hashicorp/random", { constraint: release.version });
  const random = { source: "registry.terraform.io/hashicorp/random", version };
  const { lock } = await tofu(["init"], { random }, mirrorConfig("filesystem_mirror", `path = "${MIRROR}"`));
  expect(hashes).toEqual(lock[0].hashes);
  expect([binary, user.stored()]).toEqual([providerBinary("random"), []]);
});

test("constraints choose the version that OpenTofu chooses, and nested packages hash alike", async () => {
  const constraints = ["~> 1", "~> 0", "~> 1.2", "~> 1.2.0", "1.2", "<= 1.2", "> 1.2, < 1.3", "< 2", "!= 2", ">= 0.1"];
  constraints.push("3.0.0-rc.1", ">= 2.0.0-rc.1", "~> 1.2, != 1.10.0", "= 1", "~> 1.2.0-rc.1");
  const versions = ["0.1.0", "0.9.0", "1.0.0", "1.2.0", "1.2.9", "1.10.0", "2.0.0-rc.1", "2.0.0", "3.0.0-rc.1"];
  const types = constraints.map((_, index) => `p${index}`);
  const releases = await Promise.all(
    types.flatMap((type) => versions.map((v) => smallRelease(`acme/${type}`, v, [PLATFORM]))),
  );
  for (const item of releases.filter(({ name }) => name === "acme/p0")) {
    item.zips[PLATFORM] = await zipOf({ "terraform-provider-p0": "x", "a/": "", "a/é b": "y", "a.txt": "", Z: "z" });
  }
  const packed = writePackedMirror(scratchDir(), releases);
  const user = newUser({ SPANDREL_MIRROR: packed });
  const providers = Object.fromEntries(
    types.map((type, i) => [type, { source: `acme/${type}`, version: constraints[i] }]),
  );
  const { lock } = await tofu(["init"], providers, mirrorConfig("filesystem_mirror", `path = "${packed}"`));

  expect(lock).toHaveLength(constraints.length);
  for (const { type, version, hashes } of lock) {
    const constraint = providers[type].version;
    const ours = await user.get(`acme/${type}`, { constraint });
    expect(ours, constraint).toMatchObject({ version, hashes: expect.arrayContaining(hashes) });
  }
});
