import { readFileSync } from "node:fs";
import * as pgp from "openpgp";
import { expect, test, vi } from "vitest";
import { verifyChecksums } from "../../src/registry/signature.js";
import {
  downloadPath,
  OTHER_PLATFORM,
  sha256,
  sign,
  signingKey,
  smallRelease,
  startRegistry,
  sumsPath,
  zhOf,
  zipOf,
  zipPath,
} from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { PLATFORM } from "../support/tools.js";

const release = await smallRelease("acme/widget", "1.0.0");
const forged = await zipOf({ "terraform-provider-widget": "forged" });
const SIGNATURE = `${sumsPath(release)}.sig`;

async function setUp(key?: pgp.PrivateKey, releases = [release]) {
  const registry = await startRegistry(releases, key);
  const { routes } = registry;
  const edit = (fields) => Object.assign(routes.get(downloadPath(release)), fields);
  return { registry, routes, edit, user: newUser(registry.env), source: `${registry.host}/acme/widget` };
}

test("the newest stable version is taken, and errors say what else there is", async () => {
  const others = [
    await smallRelease("acme/widget", "2.0.0-rc.1"),
    await smallRelease("acme/widget", "0.9.0", [OTHER_PLATFORM]),
  ];
  const { registry, routes, user, source } = await setUp(undefined, [release, ...others]);
  routes.get("/v1/providers/acme/widget/versions").warnings = ["Moved\u001b[2J to acme/gadget."];

  expect((await user.get(source)).version).toBe("1.0.0");
  expect(user.warnings()).toEqual([`${registry.host} says of ${source}: Moved [2J to acme/gadget.`]);
  expect(await user.refusal(source, { constraint: "3" })).toContain("It has: 2.0.0-rc.1, 1.0.0, 0.9.0.");
  expect(await user.refusal(source, { constraint: "< 1" })).toContain(`It has builds for: ${OTHER_PLATFORM}.`);
  expect(await user.refusal(`${source}s`)).toContain(`the registry ${registry.host} has no provider`);
  routes.set("/.well-known/terraform.json", { "modules.v1": "/m/" });
  expect(await user.refusal(source)).toContain("is not a provider registry");
  routes.set("/.well-known/terraform.json", Buffer.from("<html>"));
  expect(await user.refusal(source)).toContain("did not answer with JSON");
});

test("a lock from another platform works here, and then without the network", async () => {
  const { registry, user, source } = await setUp();
  const hashes = [`h1:${"A".repeat(43)}=`, ...Object.values(release.zips).flatMap(zhOf).sort()];
  const locked = { version: "1.0.0", hashes };
  const first = await user.get(source, { locked });
  expect([first.hashes, readFileSync(first.binary, "utf8")]).toEqual([hashes, `1.0.0 ${PLATFORM}`]);

  registry.requests.length = 0;
  expect(await user.get(source, { locked })).toEqual(first);
  expect(registry.requests).toEqual([]);
  const foreign = { version: "1.0.0", hashes: zhOf(forged) };
  expect(await user.refusal(source, { locked: foreign })).toContain("does not match any checksum in the lock");
});

test("a registry's own h1: hashes enter the lock only beside a signed zh:", async () => {
  const { edit, user, source } = await setUp();
  const [vouched, stray] = ["A", "B"].map((letter) => `h1:${letter.repeat(43)}=`);
  const hashes = [vouched, ...zhOf(release.zips[OTHER_PLATFORM])];
  edit({ packages: { [OTHER_PLATFORM]: { hashes }, plan9_arm: { hashes: [stray, ...zhOf(forged)] } } });
  const obtained = await user.get(source);
  expect(obtained.hashes).toContain(vouched);
  expect(obtained.hashes).toHaveLength(4);
});

const forgedSums = Buffer.from(`${sha256(forged)}  terraform-provider-widget_1.0.0_${PLATFORM}.zip\n`);

test.each([
  ["another zip", ({ routes }) => routes.set(zipPath(release), forged), "does not match its published checksum"],
  ["an unsigned checksum", ({ edit }) => edit({ shasum: sha256(forged) }), "is not the signed one"],
  ["other checksums", ({ routes }) => routes.set(sumsPath(release), forgedSums), "does not verify"],
  [
    "a stranger's signature",
    async ({ routes }) => routes.set(SIGNATURE, await sign(routes.get(sumsPath(release)), await signingKey())),
    "does not verify",
  ],
  ["an empty signature", ({ routes }) => routes.set(SIGNATURE, Buffer.alloc(0)), "does not verify"],
  ["no signature", ({ routes }) => routes.delete(SIGNATURE), "answered 404"],
  ["no key", ({ edit }) => edit({ signing_keys: { gpg_public_keys: [] } }), "no signing key"],
  ["a bad key", ({ edit }) => edit({ signing_keys: { gpg_public_keys: [{ ascii_armor: "x" }] } }), "can be read"],
  ["another platform's build", ({ edit }) => edit({ os: "plan9" }), "another platform"],
  ["an old protocol", ({ edit }) => edit({ protocols: ["4.0"] }), "speaks plugin protocol 4.0"],
  ["a malformed answer", ({ edit }) => edit({ shasum: 7 }), '"shasum" is missing or malformed'],
  ["a link to a file", ({ edit, user }) => edit({ download_url: `file://${user.home}/a.zip` }), "over https"],
])("a release with %s is refused", async (_, spoil, message) => {
  const world = await setUp();
  await spoil(world);
  expect(await world.user.refusal(world.source)).toContain(message);
  expect(world.user.stored()).toEqual([]);
});

test("a release outlives its key's expiry and renewal, but not its revocation", async () => {
  const key = await signingKey({ date: new Date(2020, 0, 1), keyExpirationTime: 86_400 });
  const { edit, user, source } = await setUp(key);
  const publish = (ascii_armor) => edit({ signing_keys: { gpg_public_keys: [{ ascii_armor }] } });
  await user.get(source);
  expect(user.warnings()).toEqual([expect.stringContaining("which has expired")]);

  publish(
    (await pgp.reformatKey({ privateKey: key, userIDs: [{ name: "Renewed" }], date: new Date(2021, 0, 1) })).publicKey,
  );
  await user.get(source);
  expect(user.warnings()).toHaveLength(1);

  publish((await pgp.revokeKey({ key })).publicKey);
  expect(await user.refusal(source)).toContain("revoked");
});

test("the OpenTofu registry alone may have no key for a provider", async () => {
  const unsigned = { described: "acme/widget 1.0.0", document: forgedSums, keys: [], signature: vi.fn() };
  expect(await verifyChecksums({ ...unsigned, host: "registry.opentofu.org" })).toMatchObject({ kind: "warning" });
  await expect(verifyChecksums({ ...unsigned, host: "registry.terraform.io" })).rejects.toThrow("no signing key");
  newUser({ OPENTOFU_ENFORCE_GPG_VALIDATION: "true" });
  await expect(verifyChecksums({ ...unsigned, host: "registry.opentofu.org" })).rejects.toThrow("GPG_VALIDATION asks");
});
