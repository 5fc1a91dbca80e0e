import { expect, test } from "vitest";
import { projectPackage } from "../../src/projection/package.js";
import { readSchema } from "../../src/schema/read-schema.js";
import { nodeSdk } from "../../src/sdk/nodejs/index.js";
import { packageSchema } from "../../src/sdk/package-schema.js";

const text = { type: "string", optional: true };
const block = {
  description: "Ends */ early {@link x}",
  attributes: { id: text, key_size: { ...text, description: "In bits." }, "a*/`b": text },
  block_types: { ip_rule: { nesting_mode: "list", block: { attributes: { cidr_block: text } } } },
};
const schema = readSchema({
  resource_schemas: { odd_big_key: { block } },
  data_source_schemas: { odd_big_key: { block } },
  functions: { arn_parse: { return_type: "string" } },
});
const packageOf = (source) => projectPackage({ name: "renamed", version: "1.2.3", schema, source });
const PAGES = "https://registry.terraform.io/providers/acme/odd/1.2.3/docs";

/** The comment that stands right before a declaration. */
const commentOf = (file, declaration) =>
  file
    .slice(0, file.indexOf(declaration))
    .split("/**")
    .at(-1)
    .replace(/\*\/\s*$/, "");

test("each class, function and property gives its Terraform name", () => {
  const files = nodeSdk(packageOf("acme/odd"));
  const index = files.get("index.d.ts");
  for (const [declaration, ...parts] of [
    ["export declare class BigKey", "Terraform resource: `odd_big_key`", `${PAGES}/resources/big_key`],
    ["export declare function getBigKey(", "Terraform data source: `odd_big_key`", `${PAGES}/data-sources/big_key`],
    ["export declare function getBigKeyOutput(", "`odd_big_key`"],
    ["export declare function arnParse(", "Terraform function: `arn_parse`", `${PAGES}/functions/arn_parse`],
    ["export declare class Provider", PAGES],
    ["readonly keySize:", "In bits.", "Terraform name: `key_size`"],
    ["ipRules?:", "Terraform name: `ip_rule`"],
    ["readonly terraformId:", "current ID"],
  ])
    for (const part of parts) expect(commentOf(index, declaration)).toContain(part);
  expect(commentOf(files.get("types/input.d.ts"), "cidrBlock?:")).toContain("`cidr_block`");
});

test("a provider's text and names end no comment and start no tag", () => {
  const index = nodeSdk(packageOf("acme/odd")).get("index.d.ts");
  expect(index).toContain("Ends *\\/ early {\\@link x}");
  expect(index).toContain("Terraform name: `a%2a%2f%60b`");
});

test("the package schema has the same for other languages, and the output terraformId", () => {
  const { description, properties, inputProperties } = Object.values(packageSchema(packageOf("acme/odd")).resources)[0];
  expect(description).toBe(`${block.description}\n\nTerraform resource: \`odd_big_key\`\n\n${PAGES}/resources/big_key`);
  expect(inputProperties.keySize.description).toBe("In bits.\n\nTerraform name: `key_size`");
  expect([properties.terraformId.type, inputProperties.terraformId]).toEqual(["string", undefined]);
});

test.each([
  ["registry.opentofu.org/acme/odd", "https://search.opentofu.org/provider/acme/odd/v1.2.3/docs/resources/big_key"],
  ["registry.terraform.io/acme/odd", `${PAGES}/resources/big_key`],
  ["registry.example.com/acme/odd", undefined],
  ["local/odd", undefined],
  [undefined, undefined],
])("the link for %s is %s", (source, link) => {
  const { description } = Object.values(packageSchema(packageOf(source)).resources)[0];
  expect(/https:\S+/.exec(description)?.[0]).toBe(link);
});
