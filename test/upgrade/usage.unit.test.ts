import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { renderText } from "../../src/report/text.js";
import { BREAKS_BOTH, BREAKS_NOBODY } from "../../src/upgrade/change.js";
import { changesInUse } from "../../src/upgrade/usage.js";
import { folderWith } from "../support/cli.js";

const SCHEMA = { resources: { names: ["x_db"] }, dataSources: { names: [] } };
const change = (place, what = "removed") => {
  const [type, ...path] = place.split(".");
  const where = type === "provider" ? { kind: "provider", type: "" } : { kind: "resource", type };
  const breaks = what === "deprecated" ? BREAKS_NOBODY : BREAKS_BOTH;
  return { ...where, path: path.join("."), change: what, breaks, summary: "" };
};

async function inUse(changes, files = {}) {
  const attributes = { size: 0, note: "", tags: {}, index: [{ key: "a", range: null }], replica: [] };
  const state = { version: 4, resources: [{ mode: "managed", type: "x_db", name: "a", instances: [{ attributes }] }] };
  const dir = folderWith({ "state.json": JSON.stringify(state), ...files });
  const cwd = vi.spyOn(process, "cwd").mockReturnValue(dir);
  onTestFinished(() => cwd.mockRestore());
  return changesInUse(changes, join(dir, "state.json"), SCHEMA);
}

test.each([
  ["x_db", "removed", "used"],
  ["x_db.size", "removed", "used"],
  ["x_db.index.key", "removed", "used"],
  ["x_db.password_wo", "removed", "used"],
  ["x_db.note", "removed", "unused"],
  ["x_db.tags", "removed", "unused"],
  ["x_db.index.range", "removed", "unused"],
  ["x_db.note", "now-required", "used"],
  ["x_db.index.range", "now-required", "used"],
  ["x_db.replica.zone", "now-required", "unused"],
  ["provider.region", "now-required", "used"],
  ["provider.endpoints.sdb", "removed", "unrecorded"],
  ["provider.endpoints.opsworks", "removed", "used"],
])("%s, %s, is %s", async (place, what, use) => {
  const files = { "main.tf": 'provider "x" {\n endpoints { opsworks = var.url }\n}' };
  expect(await inUse([change(place, what)], files)).toMatchObject([{ use }]);
});

test("a deprecation that is in use comes before what is not set, which does not count as breaking", async () => {
  const changes = await inUse([
    change("provider.endpoints.sdb"),
    change("x_db.note"),
    change("x_db.size", "deprecated"),
  ]);
  expect(renderText({ from: "a", to: "b", changes })).toMatch(
    /0 breaking for Terraform.*Deprecated, and in the state.*x_db.size.*endpoints.sdb.*x_db.note/s,
  );
});
