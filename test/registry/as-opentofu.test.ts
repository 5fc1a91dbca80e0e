// Spandrel and OpenTofu meet the same registry, and must both install from it or both refuse.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as pgp from "openpgp";
import { expect, test, vi } from "vitest";
import { folderWith, run } from "../support/cli.js";
import { downloadPath, signingKey, smallRelease, startRegistry, sumsPath } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { startServer } from "../support/registry-server.js";
import { toolPath } from "../support/tools.js";

const release = await smallRelease("acme/widget", "1.0.0");
const userIDs = [{ name: "Spandrel test key" }];
const year = (number) => new Date(number, 0, 1);

/** What Spandrel says: its refusal, or its warnings. It fails unless OpenTofu also does as `installs` says. */
async function both(host, env, installs, cliConfig = "") {
  const source = `${host}/acme/widget`;
  const cwd = folderWith({
    "main.tf.json": JSON.stringify({ terraform: { required_providers: { widget: { source } } } }),
    "cli.tfrc": cliConfig,
  });
  const all = { SSL_CERT_FILE: undefined, ...env, TF_CLI_CONFIG_FILE: join(cwd, "cli.tfrc") };
  const user = newUser(all);
  const tofu = await run(cwd, toolPath("tofu"), ["init", "-no-color"], all);
  expect(tofu.status === 0, tofu.stdout + tofu.stderr).toBe(installs);
  if (!installs) return user.refusal(source);
  await user.get(source);
  return user.warnings().join("\n");
}

/** A detached signature made by hand, since OpenPGP.js will not sign with a weak hash or an expired key. */
async function signature(document, key, { hash = "sha256", date = year(2020) } = {}) {
  const packet = new pgp.SignaturePacket();
  packet.signatureType = pgp.enums.signature.binary;
  packet.publicKeyAlgorithm = key.keyPacket.algorithm;
  packet.hashAlgorithm = pgp.enums.hash[hash];
  const [data] = (await pgp.createMessage({ binary: document })).packets;
  await packet.sign(key.keyPacket, data, date, true, { ...pgp.config, nonDeterministicSignaturesViaNotation: false });
  const packets = new pgp.PacketList();
  packets.push(packet);
  return Buffer.from(packets.write());
}

const rsa = async (options = {}) => {
  const common = { type: "rsa", rsaBits: 2048, userIDs, subkeys: [], date: year(2020), format: "object" };
  return (await pgp.generateKey({ ...common, config: { minRSABits: 1024 }, ...options })).privateKey;
};
const [lasting, stale, small] = await Promise.all([rsa(), rsa({ keyExpirationTime: 86_400 }), rsa({ rsaBits: 1024 })]);
const renewed = (await pgp.reformatKey({ privateKey: stale, userIDs, date: year(2021), format: "object" })).publicKey;
const revoked = (await pgp.revokeKey({ key: lasting, format: "object" })).publicKey;
const withSubkey = await rsa({ subkeys: [{ sign: true, keyExpirationTime: 86_400 }] });
const late = { date: year(2022) };
const STRICT = { OPENTOFU_ENFORCE_GPG_EXPIRATION: "true" };

test.each([
  ["a key that had expired before it signed", { listed: [stale], by: stale, ...late }, true, /which has expired\.$/],
  ["that, with expiry enforced", { listed: [stale], by: stale, ...late, env: STRICT }, false, /GPG_EXPIRATION asks/],
  ["a stale and a renewed copy", { listed: [stale, renewed], by: stale, ...late, env: STRICT }, true, /^$/],
  ["a renewed and a stale copy", { listed: [renewed, stale], by: stale, ...late }, true, /^$/],
  ["an expired subkey", { listed: [withSubkey], by: withSubkey.subkeys[0], ...late }, true, /which has expired/],
  ["SHA-1", { listed: [lasting], by: lasting, hash: "sha1" }, true, /uses SHA-1/],
  ["RSA-1024", { listed: [small], by: small }, true, /only 1024 bits/],
  ["MD5", { listed: [lasting], by: lasting, hash: "md5" }, false, /does not verify/],
  ["a revoked key", { listed: [revoked], by: lasting }, false, /revoked/],
  ["a stranger's key", { listed: [stale, lasting], by: small }, false, /none of them made it/],
  ["an expired key, over other checksums", { listed: [stale], by: stale, over: "other" }, false, /does not verify/],
])("a release signed with %s", async (_, { listed, by, over, env, ...how }, installs, said) => {
  const { routes, host, env: trust } = await startRegistry([release]);
  const keys = listed.map((key) => ({ key_id: key.getKeyID().toHex(), ascii_armor: key.toPublic().armor() }));
  routes.get(downloadPath(release)).signing_keys = { gpg_public_keys: keys };
  const document = over ? Buffer.from(over) : routes.get(sumsPath(release));
  routes.set(`${sumsPath(release)}.sig`, await signature(document, by, how));

  expect(await both(host, { ...trust, ...env }, installs)).toMatch(said);
});

test("an authority in the folder of certificates is trusted", async () => {
  const { host, env } = await startRegistry([release], await signingKey({ type: "rsa" }));
  expect(await both(host, {}, false)).toContain("is not trusted");
  expect(await both(host, { SSL_CERT_DIR: dirname(env.SSL_CERT_FILE) }, true)).toBe("");
});

test("a `host` block sends a registry's requests, and its token, to another", async () => {
  const [named, company] = [await startServer(), await startRegistry([release], await signingKey({ type: "rsa" }))];
  company.token = "t0ken";
  const config = (services) =>
    `host "${named.host}" {\n  services = { ${services} }\n}\ncredentials "${named.host}" { token = "t0ken" }\n`;
  const providers = config(`"providers.v1" = "${company.url}/v1/providers/"`);

  expect(await both(named.host, company.env, true, providers)).toBe("");
  expect(await both(named.host, company.env, false, config('"modules.v1" = "/m/"'))).toMatch(
    /the `host` block for .* in .*cli\.tfrc has no URL for "providers\.v1"/,
  );
  expect(named.requests).toEqual([]);

  const user = newUser(company.env);
  const file = join(user.home, ".tofurc");
  vi.stubEnv("TF_CLI_CONFIG_FILE", file);
  writeFileSync(file, `\ufeff${providers.replaceAll("\n", "\r\n")}`);
  expect((await user.get(`${named.host}/acme/widget`)).version).toBe("1.0.0");
  writeFileSync(file, readFileSync(file, "utf8"), "utf16le");
  await user.refusal(`${named.host}/acme/widget`);
  expect(user.warnings()).toEqual([expect.stringContaining("it is not UTF-8")]);
});
