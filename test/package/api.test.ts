import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { checkRules, compareSchemas, loadRules, loadSchema, projectSchema } from "../../src/api/index.js";
import { folderWith, spandrel } from "../support/cli.js";
import { MIRROR, providerBinary, TEST_ENV } from "../support/tools.js";

vi.stubEnv("SPANDREL_MIRROR", MIRROR);
vi.stubEnv("SPANDREL_CACHE_DIR", TEST_ENV.SPANDREL_CACHE_DIR);

const CONFIG = `providers:
  tls: { source: hashicorp/tls, version: 4.0.5, only: tls_*_cert }
include: shared.yaml
rules:
  - resource: tls_private_key
    change: [algorithm, rsa_bitz]
    if: old.algorithm == "RSA"
    then: deny
    because: It is in use.
`;

test("the API gives the answers that the commands give", async () => {
  const dir = folderWith({
    "Pulumi.yaml": "name: p\nruntime: nodejs\n",
    "spandrel.yaml": CONFIG,
    "shared.yaml": "rules: [{ resource: aws_instance, change: ami, then: keep }]\n",
  });
  const printed = async (...args) => (await spandrel(dir, args)).stdout;
  const [before, after] = [await loadSchema(providerBinary("tls", "4.0.4")), await loadSchema("hashicorp/tls@4.0.5")];
  expect(after.resources).toContain("tls_private_key");

  const diff = JSON.parse(await printed("diff", "hashicorp/tls@4.0.4", "hashicorp/tls@4.0.5", "--format", "json"));
  expect(compareSchemas(before, after)).toEqual(diff.changes);
  expect(
    projectSchema(after, { name: "tls", version: "4.0.5", only: ["tls_*_cert"], source: "hashicorp/tls" }),
  ).toEqual(JSON.parse(await printed("schema", "tls")));

  const file = join(dir, "spandrel.yaml");
  const rules = await loadRules(file);
  expect(rules[0]).toEqual({
    file,
    line: 5,
    resources: ["tls_private_key"],
    changes: ["algorithm", "rsa_bitz"],
    condition: 'old.algorithm == "RSA"',
    action: "deny",
    because: "It is in use.",
  });
  const finding = (await printed("rules", "check")).trim();
  expect(finding).toContain("Did you mean `rsa_bits`?");
  expect(checkRules(rules, [after])).toEqual({ findings: [join(dir, finding)], unchecked: [rules[1]] });
});

test("a schema file with several providers needs a choice", async () => {
  const only = (type) => ({ resource_schemas: { [type]: { block: {} } } });
  const dump = { provider_schemas: { "example.com/acme/a": only("a_x"), "example.com/acme/b": only("b_y") } };
  const path = join(folderWith({ "all.json": JSON.stringify(dump) }), "all.json");

  await expect(loadSchema(path)).rejects.toThrow("holds several providers");
  expect(await loadSchema(path, { provider: "acme/b" })).toEqual({
    resources: ["b_y"],
    dataSources: [],
    functions: [],
  });
});

test("bad arguments are refused with their cause", async () => {
  const dir = folderWith({ "bad.yaml": "rules: [{ resource: a, change: b, then: kep }]\n" });
  await expect(loadRules(join(dir, "missing.yaml"))).rejects.toMatchObject({ name: "UserError" });
  await expect(loadRules(join(dir, "bad.yaml"))).rejects.toThrow("Did you mean `keep`?");

  const schema = await loadSchema(providerBinary("tls"));
  expect(() => compareSchemas({ ...schema }, schema)).toThrow("expected what loadSchema resolved with");
  expect(() => projectSchema(schema, { name: "a:b", version: "1.0.0" })).toThrow("cannot name a provider");
  expect(() => projectSchema(schema, { name: "tls", version: "~> 1" })).toThrow("not one exact version");
  expect(() => projectSchema(schema, { name: "tls", version: "1.0.0", only: ["x"] })).toThrow("matches nothing");
});
