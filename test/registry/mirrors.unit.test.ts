import { appendFileSync, chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import {
  OTHER_PLATFORM,
  smallRelease,
  startNetworkMirror,
  writePackedMirror,
  zhOf,
  zipPath,
} from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { PLATFORM, scratchDir } from "../support/tools.js";

/** Writes the same file as `smallRelease` zips. */
function unpack(root, address, version, platform = PLATFORM, file = `terraform-provider-widget_v${version}`) {
  const path = join(root, address, version, platform, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `${version} ${platform}`, { mode: 0o755 });
  return path;
}

const TOFU = "registry.opentofu.org/acme/widget";
const TERRAFORM = "registry.terraform.io/Acme/widget";

test("a source without a host falls back on the Terraform registry's folder", async () => {
  const root = scratchDir();
  const user = newUser({ SPANDREL_MIRROR: root });
  const [first, second, newer] = [
    unpack(root, TOFU, "1.0.0"),
    unpack(root, TERRAFORM, "1.0.0"),
    unpack(root, TERRAFORM, "2.0.0"),
  ];
  appendFileSync(second, " built elsewhere");

  expect((await user.get("acme/widget")).binary).toBe(first);
  expect((await user.get("acme/widget", { constraint: "2.0.0" })).binary).toBe(newer);
  expect(await user.refusal(TOFU, { constraint: "2.0.0" })).toContain("It has: 1.0.0.");
  const locked = await user.get(TERRAFORM, { constraint: "1.0.0" });
  expect((await user.get("acme/widget", { locked })).binary).toBe(second);
});

test("a lock covers every platform in the mirror, and refuses a changed binary", async () => {
  const root = scratchDir();
  const user = newUser({ SPANDREL_MIRROR: root });
  const binary = unpack(root, TOFU, "1.0.0");
  unpack(root, TOFU, "1.0.0", OTHER_PLATFORM);
  const locked = await user.get("acme/widget");
  expect(locked.hashes).toHaveLength(2);

  unpack(root, TOFU, "1.1.0");
  expect(await user.get("acme/widget", { locked })).toEqual(locked);
  expect(await user.refusal("acme/widget", { locked: { ...locked, hashes: [] } })).toContain("does not match");
  expect(await user.refusal("acme/widget", { locked: { ...locked, version: "../.." } })).toContain("not one exact");

  vi.stubEnv("SPANDREL_MIRROR", writePackedMirror(scratchDir(), [await smallRelease("acme/widget", "1.0.0")]));
  expect((await user.get("acme/widget", { locked })).hashes).toEqual(locked.hashes);

  appendFileSync(binary, "!");
  const message = await newUser({ SPANDREL_MIRROR: root }).refusal("acme/widget", { locked });
  expect(message).toContain(`at ${dirname(binary)} does not match any checksum in the lock`);
});

test("an error says what the mirror has instead", async () => {
  const root = scratchDir();
  const { refusal } = newUser({ SPANDREL_MIRROR: root });
  chmodSync(unpack(root, TOFU, "1.2.3"), 0o644);
  unpack(root, TOFU, "1.3.0", PLATFORM, "terraform-provider-widgets");
  unpack(root, TOFU, "1.10.0", OTHER_PLATFORM);
  unpack(root, "corp.example/acme/gadget", "1.0.0-rc.1");

  expect(await refusal("acme/widgit")).toContain("has no provider acme/widgit. Did you mean `acme/widget`?");
  expect(await refusal("acme/gadget")).toContain("Did you mean `corp.example/acme/gadget`?");
  expect(await refusal("corp.example/acme/gadget")).toMatch(/no stable version.*\n.*1.0.0-rc.1. A prerelease/);
  expect(await refusal("acme/widget", { constraint: "1.2" })).toContain(
    "It has: 1.10.0, 1.3.0, 1.2.3. For the newest 1.2.x, write `~> 1.2.0`.",
  );
  expect(await refusal("acme/widget")).toContain(`1.10.0 for ${PLATFORM}.\n  It has builds for: ${OTHER_PLATFORM}.`);
  expect(await refusal("acme/widget", { constraint: "1.3.0" })).toMatch(/no provider binary.*provider-widgets/);
  expect(await refusal("acme/widget", { constraint: "1.2.3" })).toContain("is not executable");
  vi.stubEnv("SPANDREL_MIRROR", join(root, "gone"));
  expect(await refusal("acme/widget")).toContain("gone, which is not a folder");
});

test("a network mirror on plain loopback http is asked only for what is needed", async () => {
  const release = await smallRelease("acme/widget", "1.0.0");
  const mirror = await startNetworkMirror([release], { scheme: "http", host: "registry.terraform.io" });
  const user = newUser({ SPANDREL_MIRROR: `${mirror.url}/mirror` });
  const locked = await user.get("acme/widget");
  expect(readFileSync(locked.binary, "utf8")).toBe(`1.0.0 ${PLATFORM}`);
  expect(locked.hashes).toEqual(expect.arrayContaining(zhOf(release.zips[OTHER_PLATFORM])));
  expect(await user.get("acme/widget")).toEqual(locked);
  expect(mirror.requests.map(({ path }) => path).filter((path) => path.endsWith(".zip"))).toEqual([zipPath(release)]);
  expect(await user.refusal("acme/gadget")).toContain(`the mirror ${mirror.url}/mirror has no provider acme/gadget`);
});

test.each([
  [`h1:${"A".repeat(43)}=`, "does not match its published checksum"],
  [`zh:${"0".repeat(64)}`, "does not match its published checksum"],
  ["h1:short", "none is a well-formed"],
])("a network mirror's hash %s is held against its package", async (hash, message) => {
  const mirror = await startNetworkMirror([await smallRelease("acme/widget", "1.0.0")], { hashesOf: () => [hash] });
  const user = newUser({ ...mirror.env, SPANDREL_MIRROR: `${mirror.url}/mirror/` });
  expect(await user.refusal("acme/widget")).toContain(message);
  expect(user.stored()).toEqual([]);
});

test("another platform's broken package costs only a warning", async () => {
  const release = await smallRelease("acme/widget", "1.0.0");
  release.zips[OTHER_PLATFORM] = Buffer.from("not a zip");
  const user = newUser({ SPANDREL_MIRROR: writePackedMirror(scratchDir(), [release]) });
  expect((await user.get("acme/widget")).hashes).toHaveLength(2);
  expect(user.warnings()).toEqual([expect.stringContaining(`no hash for ${OTHER_PLATFORM}`)]);
});
