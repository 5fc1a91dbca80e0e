import { expect, test } from "vitest";
import { startMoto } from "../support/moto.js";
import { importAndPreview } from "../support/printed-code.js";
import { stackWith } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";
import { changed, idsOf } from "./real-objects.js";

const TYPES =
  `vpc internet_gateway route_table security_group s3_bucket iam_role subnet route_table_association network_acl
  iam_policy iam_user iam_group iam_group_policy_attachment sns_topic cloudwatch_log_group cloudwatch_log_stream
  cloudwatch_event_rule ssm_parameter dynamodb_table ecr_repository secretsmanager_secret`.split(/\s+/);
const IMPORTED = ["Vpc", "RouteTable", "SecurityGroup", "S3Bucket", "IamRole"];

const ingress = (port) => ({ fromPort: port, toPort: port, protocol: "tcp", cidrBlocks: ["10.0.0.0/8"] });
const assumeRolePolicy = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "lambda.amazonaws.com" } }],
});
const policy = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: ["s3:GetObject"], Resource: "*" }],
});
const KEY = { name: "pk", type: "S" };

const programOf =
  (settings, { env = "dev", ports = [80, 8443], path = "/" }) =>
  ({ aws }) => {
    const provider = new aws.Provider("moto", { ...settings, defaultTags: [{ tags: { env } }] });
    const make = (name, args) => new aws[name](name, args, { provider });
    const { id: vpcId } = make("Vpc", { cidrBlock: "10.0.0.0/16", tags: { team: "data" } });
    const { id: gatewayId } = make("InternetGateway", { vpcId });
    const { id: routeTableId } = make("RouteTable", { vpcId, routes: [{ cidrBlock: "0.0.0.0/0", gatewayId }] });
    make("SecurityGroup", { name: "web", vpcId, ingresses: ports.map(ingress) });
    make("IamRole", { assumeRolePolicy, path });
    const { id: subnetId } = make("Subnet", { vpcId, cidrBlock: "10.0.1.0/24" });
    make("RouteTableAssociation", { subnetId, routeTableId });
    make("NetworkAcl", { vpcId });
    const { arn: policyArn } = make("IamPolicy", { name: "reader", policy });
    make("IamUser", { name: "deployer" });
    make("IamGroupPolicyAttachment", { group: make("IamGroup", { name: "readers" }).name, policyArn });
    make("SnsTopic", { name: "alerts" });
    make("CloudwatchEventRule", { name: "nightly", scheduleExpression: "rate(1 day)" });
    make("CloudwatchLogStream", { name: "main", logGroupName: make("CloudwatchLogGroup", { name: "app" }).name });
    make("SsmParameter", { name: "/app/mode", type: "String", value: "blue" });
    make("DynamodbTable", { name: "orders", billingMode: "PAY_PER_REQUEST", hashKey: "pk", attributes: [KEY] });
    make("EcrRepository", { name: "app" });
    make("SecretsmanagerSecret", { name: "token" });
  };

/** Each value that a diff or its message shows as removed, added or changed. */
const shownIn = ({ text }) =>
  [...new Set(text.replaceAll(/--outputs:--\n(?: {5,}.*\n)*/g, "").match(/^ *[-+~] +[\w.]+ *: .*[^[{\n]$/gm))]
    .map((line) => line.trim().replaceAll(/ +/g, " ").replace(" :", ":"))
    .sort();

test("twenty aws resources go through drift, a default tag, an upgrade and an import with every preview true", async () => {
  const moto = await startMoto();
  const only = TYPES.map((type) => `--only aws_${type}`).join(" ");
  const stack = await stackWith({
    providers: [`hashicorp/aws 5.100.0 ${only}`],
    env: moto.env,
    binary: currentPulumi(),
  });
  const call = async (service, method, path, body) => {
    // moto reads the service's name from here.
    const headers = {
      Authorization: `AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/${service}/aws4_request`,
      "Content-Type": service === "s3" ? "application/xml" : "application/x-www-form-urlencoded",
    };
    const response = await fetch(moto.url + path, { method, headers, body });
    expect(response.ok, path).toBe(true);
    return response.text();
  };
  const ec2 = (parameters) => call("ec2", "POST", "/", new URLSearchParams({ Version: "2016-11-15", ...parameters }));
  /** Previews and applies an edition of the program, and gives the preview. */
  async function deploy(edition) {
    const program = programOf(moto.settings, edition);
    const preview = await stack.preview(program);
    expect((await stack.up(program)).steps.toSorted()).toEqual(preview.steps.toSorted());
    return preview;
  }

  expect((await deploy({})).steps).toHaveLength(20);
  const GroupId = idsOf(stack).SecurityGroup;
  const rule = { IpProtocol: "tcp", FromPort: 22, ToPort: 22, "IpRanges.1.CidrIp": "10.0.0.0/8" };
  const permission = Object.fromEntries(Object.entries(rule).map(([key, value]) => [`IpPermissions.1.${key}`, value]));
  await ec2({ Action: "AuthorizeSecurityGroupIngress", GroupId, ...permission });
  const ports = (run) => shownIn(run).filter((line) => line.includes("fromPort"));
  expect(ports(await stack.refresh({ args: ["--diff"] }))).toEqual(["+ fromPort: 22"]);

  const edition = { ports: [80, 8443, 9000] };
  expect(ports(await deploy(edition))).toEqual(["+ fromPort: 9000", "- fromPort: 22"]);
  const described = await ec2({ Action: "DescribeSecurityGroups", "GroupId.1": GroupId });
  expect(described.match(/(?<=<fromPort>)\d+/g).toSorted()).toEqual(["80", "8443", "9000"]);

  edition.env = "prod";
  const tagged = shownIn(await deploy(edition)).filter((line) => !/defaultTags|^~ env/.test(line));
  expect(tagged).toEqual(['~ tagsAll.env: "dev" => "prod"']);

  await stack.spandrel("add", "hashicorp/aws", "6.46.0");
  const upgraded = await deploy({ ...edition, path: "/app/" });
  expect(upgraded.text).not.toContain("<null>");
  expect(shownIn(upgraded).filter((line) => line.startsWith("-"))).toEqual([]);
  expect(Object.entries(changed(upgraded.actions)).filter(([, action]) => action !== "update")).toEqual([
    ["IamRole", "replace"],
  ]);
  // The provider made up the role's name, so the new role is there before the old one goes.
  expect(upgraded.steps.filter((step) => /-replace.* IamRole/.test(step))).toEqual([
    "create-replacement IamRole",
    "delete-replaced IamRole",
  ]);

  await call("s3", "PUT", "/assets");
  const tagging = "<Tagging><TagSet><Tag><Key>env</Key><Value>prod</Value></Tag></TagSet></Tagging>";
  await call("s3", "PUT", "/assets?tagging", tagging);
  const ids = { ...idsOf(stack), S3Bucket: "assets" };
  const resources = IMPORTED.map((name) => ({
    type: `aws:index/${name[0].toLowerCase()}${name.slice(1)}:${name}`,
    name,
    id: ids[name],
  }));
  const settings = Object.entries({ ...moto.settings, defaultTags: [{ tags: { env: "prod" } }] });
  const config = settings.map(([key, value]) => [
    `aws:${key}`,
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  const { code, text, changed: changes } = await importAndPreview(stack, resources, Object.fromEntries(config));
  expect(changes, code + text).toEqual([]);
  expect(code).toMatch(/routes:\s+- cidrBlock: 0\.0\.0\.0\/0/);
  expect(code).not.toMatch(/tagsAll|versioning|grants/);
}, 600_000);
