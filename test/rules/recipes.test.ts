// The examples in docs/rules.md, as they are printed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { checkRules } from "../../src/rules/lint/check.js";
import { startMoto } from "../support/moto.js";
import { rulesFrom } from "../support/rules.js";
import { APPLY, appliedModule, ok, requiring } from "../support/terraform.js";
import { fixtureBinary, providerBinary, ROOT, TEST_ENV } from "../support/tools.js";

const EXAMPLES = [...readFileSync(join(ROOT, "docs/rules.md"), "utf8").matchAll(/```yaml\n(.*?)```/gs)]
  .map(([, text]) => text)
  .filter((text) => /^rules:/m.test(text));

test("every example fits the real schemas", async () => {
  process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;
  const binaries = [fixtureBinary("azapi"), providerBinary("aws"), providerBinary("azurerm")];
  const schemas = await Promise.all(binaries.map((binary) => loadSchema(binary)));
  expect(EXAMPLES).toHaveLength(4);
  for (const text of EXAMPLES)
    expect(checkRules(await rulesFrom(text), [{ engine: "terraform", schemas }]).findings).toEqual([]);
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
