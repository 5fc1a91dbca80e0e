// Each rule of never-lose-data.yaml has an edit that it stops and a near one that it lets by.
import { expect, onTestFinished, test } from "vitest";
import { PROVIDERS } from "../../scripts/tools/pins.mjs";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { startMockAzure } from "../cases/sql-server/mock-azure.mjs";
import { providerBinary, TEST_ENV } from "../support/tools.js";
import { AWS_CASES, AWS_SETTINGS } from "./aws-cases.js";
import { AZURERM_CASES } from "./azurerm-cases.js";
import { GOOGLE_CASES } from "./google-cases.js";
import { faultsIn, faultsInOlder, startEmptyCloud } from "./real-plans.js";

// The Azure stand-in looks for openssl there.
process.env.PATH = TEST_ENV.PATH;

test("on aws", async () => {
  const { env } = await startEmptyCloud();
  expect(await faultsIn({ name: "aws", version: "6.46.0", settings: AWS_SETTINGS, env, cases: AWS_CASES })).toEqual([]);
});

test.each(PROVIDERS["hashicorp/aws"].slice(1))("on the older aws %s", async (version) => {
  const { url, env } = await startEmptyCloud();
  const endpoints = [{ dynamodb: url, ec2: url, iam: url, s3: url, sts: url }];
  const settings = { ...AWS_SETTINGS, endpoints, skip_get_ec2_platforms: true };
  const { planned, faults } = await faultsInOlder({ name: "aws", version, settings, env, cases: AWS_CASES });
  expect([faults, planned > 40]).toEqual([[], true]);
});

test("on azurerm", async () => {
  const azure = await startMockAzure();
  onTestFinished(azure.close);
  const [settings, env] = [{ features: [{}] }, { ...(await startEmptyCloud()).env, ...azure.env }];
  expect(await faultsIn({ name: "azurerm", version: "4.74.0", settings, env, cases: AZURERM_CASES })).toEqual([]);
});

test("on google", async () => {
  const { url, env } = await startEmptyCloud();
  process.env.SPANDREL_CACHE_DIR = TEST_ENV.SPANDREL_CACHE_DIR;
  const endpoints = [...(await loadSchema(providerBinary("google"))).config.fields.keys()]
    .filter((name) => name.endsWith("_custom_endpoint"))
    .map((name) => [name, `${url}/v1/`]);
  const settings = { project: "shop", region: "europe-west1", access_token: "test", ...Object.fromEntries(endpoints) };
  expect(await faultsIn({ name: "google", version: "7.33.0", settings, env, cases: GOOGLE_CASES })).toEqual([]);
});
