import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";

test("keep and forget on the random, local and tls providers, then nothing more to do", async () => {
  const stack = await stackWith({
    providers: ["hashicorp/random 3.9.0", "hashicorp/local 2.9.0", "hashicorp/tls 4.3.0"],
    yaml: `rules:
  - { resource: random_password, change: length, if: new.length < old.length, then: keep }
  - { resource: random_id, change: keepers.note, then: keep }
  - { resource: local_file, change: filename, then: forget }
  - { resource: tls_cert_request, change: [subject.organization, dns_names], then: keep }`,
  });
  const program =
    (v) =>
    ({ random, local, tls }) => {
      const key = new tls.PrivateKey("key", { algorithm: "ED25519" });
      const subjects = [{ commonName: "a", organization: `org${v}` }];
      const request = new tls.CertRequest("request", {
        privateKeyPem: key.privateKeyPem,
        subjects,
        dnsNames: ["a.test", "b.test"].slice(0, v),
      });
      new random.Password("longer", { length: 10 + v });
      new random.Id("other-key", { byteLength: 4, keepers: { note: `${v}`, other: `${v}` } });
      new local.File("file", { filename: `${stack.objects}/${v}.txt`, content: "text" });
      return [
        request.certRequestPem,
        new random.Password("shorter", { length: 10 - v }).result,
        new random.Id("first-key", { byteLength: 4, keepers: v === 1 ? undefined : { note: "new" } }).hex,
        new random.Id("last-key", { byteLength: 4, keepers: v === 1 ? { note: "old" } : undefined }).hex,
      ];
    };
  const first = await stack.up(program(1));
  const second = await stack.up(program(2));
  expect(
    Object.keys(second.actions)
      .filter((name) => second.actions[name] === "replace")
      .sort(),
  ).toEqual(["longer", "other-key"]);
  expect(second.outputs).toEqual(first.outputs);
  expect(readdirSync(stack.objects).sort()).toEqual(["1.txt", "2.txt"]);

  expect((await stack.up(program(2))).steps).toEqual([]);
  await stack.destroy();
  expect(readdirSync(stack.objects)).toEqual(["1.txt"]);
});
