// The proxy on its own, with calls that no engine can be made to send on demand.

import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { readJournal } from "../../src/gate/journal.js";
import * as pb from "../../src/gen/tfplugin_pb.js";
import { NO_INSTANCE } from "../../src/lifecycle/provider.js";
import { marked } from "../../src/planning/marker.js";
import { loadSchema } from "../../src/plugin/schema-cache.js";
import { valueToWire } from "../../src/plugin/wire.js";
import { decode, encode } from "../../src/rpc/codec.js";
import { storeRules } from "../../src/terraform/exec/stored-rules.js";
import { objectKey } from "../../src/terraform/plan/object-key.js";
import { ruleInterceptors } from "../../src/terraform/proxy/interceptors.js";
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

test("a delete is done as the check decided, and one that the plan does not have is denied wherever its address could matter", async () => {
  process.env.SPANDREL_CACHE_DIR = scratchDir();
  const binary = fixtureBinary("legacy");
  const { block } = (await loadSchema(binary)).resources.get("legacy_bare");
  const keyOf = (id) => objectKey("legacy_bare", objectFor(block, { id }));
  const deletes = {
    [keyOf("left")]: { address: "legacy_bare.left", fate: "forget" },
    [keyOf("allowed")]: { address: "legacy_bare.db[0]", shownId: "allowed", fate: "delete" },
  };
  const folder = scratchDir();
  const yaml = "rules: [{ address: legacy_bare.db, then: deny }, { address: legacy_bare.left, then: forget }]";
  const { apply } = ruleInterceptors({
    binary,
    rules: storeRules(await rulesFrom(yaml)),
    purpose: "change",
    mode: { kind: "checked", decisions: { updates: {}, deletes } },
    folder,
    env: {},
  });
  const outcomeOf = async (id) => {
    const request = create(pb.ApplyRequestSchema, {
      typeName: "legacy_bare",
      priorState: valueToWire(objectFor(block, { id }), block.type),
      plannedState: valueToWire(null, block.type),
      config: valueToWire(null, block.type),
    });
    const sent = Buffer.alloc(0);
    const reply = await apply(encode(pb.ApplyRequestSchema, request), async () => sent);
    return reply === sent ? "sent" : (decode(pb.ApplyResponseSchema, reply).diagnostics[0]?.summary ?? "left out");
  };
  expect(await Promise.all(["left", "allowed", "unplanned"].map(outcomeOf))).toEqual([
    "left out",
    "sent",
    "Denied for want of a value",
  ]);
  expect(readJournal(folder).filter(({ kind }) => kind === "deleted")).toMatchObject([
    { address: "legacy_bare.db[0]", type: "legacy_bare", id: "allowed" },
  ]);
});

test("a provider gets its own private bytes back where Terraform 1.16 sends those of the earlier plan", async () => {
  const { privateBytes } = marked({ ...NO_INSTANCE, privateBytes: Buffer.from("own") }, { kind: "record" });
  const request = create(pb.PlanRequestSchema, { typeName: "legacy_bare", plannedPrivate: privateBytes });
  const { plan } = ruleInterceptors({ rules: [], mode: { kind: "alone" } });
  const sent = await plan(encode(pb.PlanRequestSchema, request), async (bytes) => bytes);
  expect(Buffer.from(decode(pb.PlanRequestSchema, sent).plannedPrivate).toString()).toBe("own");
});
