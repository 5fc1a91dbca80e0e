// The examples in the manual, as they are printed.
import { expect, test } from "vitest";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { checkRules } from "../../src/rules/lint/check.js";
import { RECIPES } from "../support/manual.js";
import { startMoto } from "../support/moto.js";
import { rulesFrom } from "../support/rules.js";
import { APPLY, appliedModule, ok, refused, requiring } from "../support/terraform.js";
import { fixtureBinary, providerBinary, TEST_ENV } from "../support/tools.js";

const EXAMPLES = RECIPES.map(({ text }) => text);

test("every example fits the real schemas", async () => {
  process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;
  const binaries = [fixtureBinary("azapi"), providerBinary("aws"), providerBinary("azurerm")];
  const schemas = await Promise.all(binaries.map((binary) => loadSchema(binary)));
  expect(EXAMPLES.length).toBeGreaterThan(4);
  for (const text of EXAMPLES) {
    // The packs have tests of their own, and a Pulumi token is in no Terraform schema.
    const own = (await rulesFrom(text)).filter(
      ({ included, resources }) => !included && !resources[0]?.value.includes(":"),
    );
    expect(checkRules(own, [{ engine: "terraform", schemas }]).findings, text).toEqual([]);
  }
});

const RESOURCES = `variable "name" { default = "old" }
resource "aws_s3_bucket" "it" { bucket = var.name }
resource "aws_s3_bucket_versioning" "it" {
  bucket = aws_s3_bucket.it.id
  versioning_configuration { status = "Enabled" }
}
resource "aws_s3_bucket_policy" "it" {
  bucket = aws_s3_bucket.it.id
  policy = jsonencode({ Statement = [{ Effect = "Deny", Principal = "*", Action = "s3:DeleteObject", Resource = "\${aws_s3_bucket.it.arn}/*" }] })
}
resource "aws_cloudwatch_log_group" "it" { name = var.name }
resource "aws_cloudwatch_log_stream" "it" {
  name           = "events"
  log_group_name = aws_cloudwatch_log_group.it.name
}
`;

test("a renamed bucket and log group are left behind whole", async () => {
  const moto = await startMoto();
  const files = {
    "main.tf": requiring("aws") + moto.hcl + RESOURCES,
    "spandrel.yaml": EXAMPLES.find((text) => text.includes("log_stream")),
  };
  const module = await appliedModule("tofu", files, moto.env);
  ok(await module.exec([...APPLY, "-var", "name=new"]));

  const ask = async (service, path, { headers, ...request } = {}) => {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/${service}/aws4_request`;
    return (await fetch(moto.url + path, { ...request, headers: { authorization, ...headers } })).text();
  };
  for (const name of ["old", "new"]) {
    expect(await ask("s3", `/${name}?versioning`)).toContain("<Status>Enabled</Status>");
    expect(await ask("s3", `/${name}?policy`)).toContain(`arn:aws:s3:::${name}/*`);
    const headers = {
      "x-amz-target": "Logs_20140328.DescribeLogStreams",
      "content-type": "application/x-amz-json-1.1",
    };
    expect(await ask("logs", "/", { method: "POST", headers, body: JSON.stringify({ logGroupName: name }) })).toContain(
      '"events"',
    );
  }
});

test("a bucket that is tagged as production by `default_tags` is guarded", async () => {
  const moto = await startMoto();
  const provider = moto.hcl.replace("{\n", '{\n default_tags { tags = { env = "prod" } }\n');
  // aws 6 sends the tags with the create, where moto does not keep them.
  const required = requiring("aws").replace("{ source", '{ version = "5.100.0", source');
  const files = {
    "main.tf": `${required}${provider}resource "aws_s3_bucket" "it" { bucket = "orders" }`,
    "spandrel.yaml": EXAMPLES.find((text) => text.includes("tagged as production")),
  };
  const module = await appliedModule("tofu", files, moto.env);
  refused(await module.exec(["destroy", "-auto-approve"]), /denie.*aws_s3_bucket.it/i);
});
