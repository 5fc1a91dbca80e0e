import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyChanges } from "../../src/project/files/changes.js";
import { lockFileWith, readLock } from "../../src/project/files/lock.js";
import { openProject } from "../../src/project/files/project.js";
import { checkFrozen, planInstall } from "../../src/project/install/install.js";
import { planRemove } from "../../src/project/install/remove.js";
import { folderWith } from "../support/cli.js";

/** As Spandrel 0.1.0 (commit 1ec9a94) wrote it, after `add hashicorp/tls 4.0.4`, `upgrade tls 4.3.0` and an `add`. */
const RELEASED = readFileSync(join(import.meta.dirname, "format-1.lock"), "utf8");
const lockOf = (content) => readLock(folderWith({ "spandrel.lock": content }));

test("a lock of format 1 opens whole, and is written the same", () => {
  const { providers } = lockOf(RELEASED);
  expect(providers.get("tls")).toEqual({
    source: "hashicorp/tls",
    version: "4.3.0",
    hashes: ["h1:i0wqfOuvu7rHLgGPNezMi6sDGJPU8QxT88Q42Lovdqw="],
    names: {
      "provider.proxy": { proxy: "single", proxies: "many" },
      "tls_cert_request.subject": { subject: "single", subjects: "many" },
      "tls_self_signed_cert.subject": { subject: "single", subjects: "many" },
    },
  });
  expect(lockFileWith(readLock(folderWith({})), providers).text).toBe(RELEASED);
  expect(lockOf(`\ufeff${RELEASED.replaceAll("\n", "\r\n")}`).providers).toEqual(providers);
});

const upTo = (text) => RELEASED.slice(0, RELEASED.indexOf(text) + text.length);

test.each([
  "",
  "\n",
  upTo("file.\n"),
  upTo("format: 1\n"),
  upTo("providers:\n"),
  upTo("names:\n"),
  upTo("proxies: ma"),
])("a damaged lock is refused (%#)", (content) => expect(() => lockOf(content)).toThrow(/damaged.*Restore the lock/s));

test("names stay in the lock until their provider is removed by name", async () => {
  const pulumi = "name: t\nruntime: yaml\nplugins:\n  providers:\n    - { name: tls, path: .spandrel/plugins/tls }\n";
  const dir = folderWith({ "Pulumi.yaml": pulumi, "spandrel.yaml": "", "spandrel.lock": RELEASED });
  expect(() => checkFrozen(openProject(dir))).toThrow("tls is locked, but is not in spandrel.yaml");

  const said = [];
  const project = openProject(dir);
  applyChanges(dir, (await planInstall(project, project.config, [], ({ message }) => said.push(message))).changes);
  expect([...readLock(dir).providers]).toEqual([["tls", lockOf(RELEASED).providers.get("tls")]]);
  expect(said).toEqual([expect.stringContaining("`spandrel remove tls`")]);
  checkFrozen(openProject(dir));

  applyChanges(dir, (await planRemove(openProject(dir), "tls")).changes);
  expect(readLock(dir).providers.size).toBe(0);
});

test("so do the names of types", async () => {
  const lock = `${upTo("tgujbPk=\n")}    types: { random_pet.a: PetA }\n`;
  const project = openProject(folderWith({ "Pulumi.yaml": "name: t\n", "spandrel.yaml": "", "spandrel.lock": lock }));
  applyChanges(project.dir, (await planInstall(project, project.config, [], () => {})).changes);
  expect(readLock(project.dir).file.text).toBe(lock);
});

test("a misnamed spandrel.yaml is not taken for an empty one", () => {
  const dir = folderWith({ "Pulumi.yaml": "name: t\n", "spandrel.lock": RELEASED });
  writeFileSync(join(dir, "Spandrel.yaml"), "providers: { tls: { source: hashicorp/tls } }");
  expect(() => openProject(dir)).toThrow(/Rename .*Spandrel.yaml/);
});

test("a lock that keeps the names of types is format 2, so that an earlier Spandrel refuses it as newer", () => {
  const tls = { ...lockOf(RELEASED).providers.get("tls"), types: { "tls_cert_request.subject": "Subject" } };
  const { text } = lockFileWith(lockOf(RELEASED), new Map([["tls", tls]]));
  expect(text).toContain("\nformat: 2\n");
  expect(lockOf(text).providers.get("tls")).toEqual(tls);
});

// As commit 6eb6279 wrote it, after `add hashicorp/aws 4.40.0` and `upgrade aws 4.67.0`.
test("a lock of format 2 opens whole, and is written the same", () => {
  const released = readFileSync(join(import.meta.dirname, "format-2.lock"), "utf8");
  const { providers } = lockOf(released);
  expect(Object.keys(providers.get("aws"))).toEqual(["source", "version", "hashes", "names", "types"]);
  expect(lockFileWith(readLock(folderWith({})), providers).text).toBe(released);
});
