import { expect, test } from "vitest";
import { startMoto } from "../support/moto.js";
import { stackWith } from "../support/stack.js";
import { adoptInNewStack, changed, idsOf } from "./real-objects.js";
import { tofuWith } from "./tofu.js";

const policy = (statement) => JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
const trusting = (service) => policy({ Action: "sts:AssumeRole", Principal: { Service: `${service}.amazonaws.com` } });
const allowing = (action) => policy({ Action: [action], Resource: "*" });
const ingress = (port) => ({ fromPort: port, toPort: port, protocol: "tcp", cidrBlocks: ["10.0.0.0/8"] });

/** The program in its first or second edition, between which every resource changes in place. */
const programOf =
  (settings, edition) =>
  (sdks, optionsFor = (_name) => ({})) => {
    const provider = new sdks.aws.Provider("moto", settings);
    const by = (...values) => values[edition];
    const tags = by({ Team: "data" }, { Team: "data", "cost.centre": "7" });
    const make = (name, args) => new sdks.aws[name](name, args, { provider, ...optionsFor(name) });
    const vpc = make("Vpc", { cidrBlock: "10.0.0.0/16", tags });
    make("Subnet", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24", tags });
    make("SecurityGroup", { name: "web", vpcId: vpc.id, ingresses: by([443, 80], [8080, 443, 22]).map(ingress) });
    // moto drops the tags that come with the creation of a bucket.
    make("S3Bucket", { bucket: "assets", tags: by(undefined, tags) });
    make("IamRole", { name: "worker", assumeRolePolicy: trusting(by("ec2", "lambda")) });
    make("IamPolicy", { name: "reader", policy: allowing(by("s3:GetObject", "s3:ListBucket")) });
    make("SnsTopic", { name: "alerts", displayName: by("Alerts", "Alarms") });
    make("CloudwatchLogGroup", { name: "app", retentionInDays: by(7, 30) });
    make("SsmParameter", { name: "/app/mode", type: "String", value: by("blue", "green") });
    make("DynamodbTable", {
      name: "orders",
      billingMode: "PAY_PER_REQUEST",
      hashKey: "pk",
      rangeKey: "at",
      attributes: [
        { name: "pk", type: "S" },
        { name: "at", type: "N" },
      ],
      tags,
    });
  };

/** The second edition, for OpenTofu. */
const TAGS = 'tags = { Team = "data", "cost.centre" = "7" }';
const ingressBlock = (port) =>
  `ingress {\nfrom_port = ${port}\nto_port = ${port}\nprotocol = "tcp"\ncidr_blocks = ["10.0.0.0/8"]\n}`;
const RESOURCES = {
  Vpc: ["aws_vpc", 'cidr_block = "10.0.0.0/16"', TAGS],
  Subnet: ["aws_subnet", "vpc_id = aws_vpc.Vpc.id", 'cidr_block = "10.0.1.0/24"', TAGS],
  SecurityGroup: [
    "aws_security_group",
    'name = "web"',
    "vpc_id = aws_vpc.Vpc.id",
    ...[8080, 443, 22].map(ingressBlock),
  ],
  S3Bucket: ["aws_s3_bucket", 'bucket = "assets"', TAGS],
  IamRole: ["aws_iam_role", 'name = "worker"', `assume_role_policy = ${JSON.stringify(trusting("lambda"))}`],
  IamPolicy: ["aws_iam_policy", 'name = "reader"', `policy = ${JSON.stringify(allowing("s3:ListBucket"))}`],
  SnsTopic: ["aws_sns_topic", 'name = "alerts"', 'display_name = "Alarms"'],
  CloudwatchLogGroup: ["aws_cloudwatch_log_group", 'name = "app"', "retention_in_days = 30"],
  SsmParameter: ["aws_ssm_parameter", 'name = "/app/mode"', 'type = "String"', 'value = "green"'],
  DynamodbTable: [
    "aws_dynamodb_table",
    'name = "orders"\nbilling_mode = "PAY_PER_REQUEST"\nhash_key = "pk"\nrange_key = "at"',
    'attribute {\nname = "pk"\ntype = "S"\n}\nattribute {\nname = "at"\ntype = "N"\n}',
    TAGS,
  ],
};
const each = (action) => Object.fromEntries(Object.keys(RESOURCES).map((name) => [name, action]));

test("ten aws resources are created, updated, refreshed, imported and destroyed with no diff that OpenTofu lacks", async () => {
  const moto = await startMoto();
  const only = Object.values(RESOURCES).map(([type]) => `--only ${type}`);
  const stack = await stackWith({ providers: [`hashicorp/aws 6.46.0 ${only.join(" ")}`], env: moto.env });
  const [first, second] = [0, 1].map((edition) => programOf(moto.settings, edition));

  expect((await stack.up(first)).actions).toEqual(each("create"));
  expect((await stack.preview(first)).actions).toEqual(each("same"));
  expect((await stack.up(second)).actions).toEqual(each("update"));

  const drifted = await fetch(moto.url, {
    method: "POST",
    headers: {
      "X-Amz-Target": "Logs_20140328.PutRetentionPolicy",
      // moto reads the service's name from here.
      Authorization: "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/logs/aws4_request",
    },
    body: JSON.stringify({ logGroupName: "app", retentionInDays: 1 }),
  });
  expect(drifted.status).toBe(200);
  expect(changed((await stack.refresh()).actions)).toEqual({ CloudwatchLogGroup: "update" });
  expect(changed((await stack.up(second)).actions)).toEqual({ CloudwatchLogGroup: "update" });

  const ids = idsOf(stack);
  const tofu = await tofuWith({ aws: ["hashicorp/aws", "6.46.0"] }, moto.env);
  tofu.write("provider.tf", moto.hcl);
  expect(await adoptInNewStack(stack, second, ids)).toEqual(await tofu.changedByImport(RESOURCES, ids));

  expect((await stack.destroy()).actions).toEqual(each("delete"));
  await stack.pulumi(["stack", "select", "test"]);
  expect((await stack.refresh()).actions).toEqual(each("delete"));
});
