// A plan under rules takes several plans of the provider. What Spandrel does not model must come from the right one.
import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import * as pb from "../../src/gen/tfplugin_pb.js";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { valueToWire } from "../../src/plugin/wire.js";
import { decode, encode } from "../../src/rpc/codec.js";
import { planWithRules } from "../../src/terraform/proxy/planning.js";
import { planRelay } from "../../src/terraform/proxy/relay.js";
import { rulesFrom, rulesYaml } from "../support/rules.js";
import { fixtureBinary, scratchDir } from "../support/tools.js";
import { objectFor } from "../support/values.js";

test("a field newer than Spandrel is that of the plan which is returned, not of the last one asked for", async () => {
  process.env.SPANDREL_CACHE_DIR = scratchDir();
  const schema = await loadSchema(fixtureBinary("legacy"));
  const { block } = schema.resources.get("legacy_bare");
  const wire = (values) => valueToWire(objectFor(block, values), block.type);
  const request = create(pb.PlanRequestSchema, {
    typeName: "legacy_bare",
    priorState: wire({ id: "a", value: "old" }),
    proposedNewState: wire({ id: "a", value: "new" }),
    config: wire({ value: "new" }),
  });
  const asked = [];
  const relay = planRelay(schema, encode(pb.PlanRequestSchema, request), async (bytes) => {
    const { priorState, proposedNewState } = decode(pb.PlanRequestSchema, bytes);
    asked.push(priorState.msgpack.length === 1 ? "create" : "update");
    const response = create(pb.PlanResponseSchema, { plannedState: proposedNewState, legacyTypeSystem: true });
    const newerField = Buffer.from([0x7a, 6, ...Buffer.from(asked.at(-1))]);
    return Buffer.concat([encode(pb.PlanResponseSchema, response), newerField]);
  });
  const rules = await rulesFrom(rulesYaml("legacy_bare", "replace value"));
  const reply = relay.reply(await planWithRules(relay.provider, { rules }, undefined, relay.request));

  const { $unknown, requiresReplace } = decode(pb.PlanResponseSchema, Buffer.from(reply));
  expect([asked, requiresReplace.length]).toEqual([["create", "update"], 1]);
  expect($unknown.map(({ data }) => Buffer.from(data.subarray(1)).toString())).toEqual(["create"]);
});
