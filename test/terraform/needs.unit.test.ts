import { expect, test } from "vitest";
import { mayOnlyStoreState } from "../../src/terraform/plan/needs.js";

const UNCHANGED = { terraform_version: "1.11.5", resource_changes: [{ change: { actions: ["no-op"] } }] };
const checking = (kind: string) => ({ checks: [{ address: { kind } }] });
const verdict = (json: object, config = "", engine: "tofu" | "terraform" = "tofu") =>
  mayOnlyStoreState(engine, new Map([["tfconfig/m-child/main.tf", Buffer.from(config)]]), { ...UNCHANGED, ...json });

test.each([
  ["an import", { resource_changes: [{ change: { actions: ["no-op"], importing: { id: "a" } } }] }],
  ["a deferred read", { resource_changes: [{ change: { actions: ["read"] } }] }],
  ["a forget", { resource_changes: [{ change: { actions: ["forget"] } }] }],
  ["a check block", checking("check")],
  ["a resource's condition", checking("resource")],
  ["a kind of check that is not known", checking("policy")],
  ["an action", { action_invocations: [{}] }],
  ["a deferred change", { deferred_changes: [{}] }],
  ["a newer release", { terraform_version: "1.12.0" }],
  ["a prerelease", { terraform_version: "1.11.0-rc1" }],
])("the apply needs the providers for %s", (_, json) => {
  expect(verdict(json)).toBe(false);
});

test.each([
  'x = provider::aws::arn_parse("a")',
  'x = templatefile("a.tftpl", {})',
  'ephemeral "random_password" "it" {}',
  '{ "ephemeral": { "random_password": { "it": {} } } }',
])("the apply needs the providers for %s", (config) => {
  expect(verdict({}, config)).toBe(false);
});

test("what only looks like those needs none", () => {
  const config = 'arn = "arn:aws:iam::1:root"\nephemeral_block_device {}\nvariable "it" { ephemeral = true }';
  expect(verdict(checking("var"), config)).toBe(true);
  expect(verdict(checking("output_value"))).toBe(true);
});

test("each engine has its own releases", () => {
  const under = (terraform_version: string) => verdict({ terraform_version }, "", "terraform");
  expect(["1.4.7", "1.5.7", "1.15.5", "1.16.0", "2.5.0"].map(under)).toEqual([false, true, true, false, false]);
});
