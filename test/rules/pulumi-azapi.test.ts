import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";

const PACK = "include: spandrel/packs/azapi-api-version.yaml";
const [V1, V2] = ["Microsoft.Sql/servers@2022-05-01", "Microsoft.Sql/servers@2023-08-01"];

const action = (azapi, name, args) =>
  new azapi.ResourceAction(name, { resourceId: name, method: "DELETE", when: "destroy", body: { a: [1] }, ...args });

const sent = (stack) =>
  stack
    .takeCalls()
    .filter(({ operation }) => operation === "action")
    .map((call) => `${call.resource_id}@${call.api_version}`)
    .sort();

test("the azapi pack keeps a version bump of a destroy action, and nothing else", async () => {
  const stack = await stackWith({ providers: ["spandrel/azapi"], yaml: PACK });
  const program =
    (type, kind) =>
    ({ azapi }) => {
      action(azapi, "bumped", { type });
      action(azapi, "edited", { type, body: { a: [type] } });
      action(azapi, "other-kind", { type: kind });
      action(azapi, "on-apply", { type, when: "apply" });
    };
  await stack.up(program(V1, V1));
  expect(sent(stack)).toEqual(["on-apply@2022-05-01"]);

  const next = program(V2, "Microsoft.Web/sites@2024-01-01");
  const preview = await stack.preview(next);
  expect(preview.actions).toEqual({
    bumped: "update",
    edited: "update",
    "other-kind": "replace",
    "on-apply": "replace",
  });
  expect(preview.diffs.bumped).toEqual({ type: "update" });
  expect(preview.text).toMatch(
    /Kept by a rule: the rule at spandrel\/packs\/azapi-api-version.yaml:4 .*`type`.* Because: Only the API version/,
  );

  await stack.up(next);
  expect(sent(stack)).toEqual(["on-apply@2023-08-01", "other-kind@2022-05-01"]);
  expect((await stack.up(next)).steps).toEqual([]);
  await stack.destroy();
  expect(sent(stack)).toEqual(["bumped@2023-08-01", "edited@2023-08-01", "other-kind@2024-01-01"]);
});

test("a type that comes from a replaced resource is undecided, and is decided when it is known", async () => {
  const stack = await stackWith({ providers: ["spandrel/azapi", "spandrel/fixture"], yaml: PACK });
  const program =
    (name, type, kind) =>
    ({ azapi, fixture }) => {
      const source = new fixture.Thing("source", { name });
      const later = (value) => source.id.apply(() => value);
      action(azapi, "bumped", { type: later(type) });
      action(azapi, "other-kind", { type: later(kind) });
      action(azapi, "on-apply", { type: later(type), when: "apply" });
    };
  await stack.up(program("a", V1, V1));
  stack.takeCalls();

  const next = program("b", V2, "Microsoft.Web/sites@2024-01-01");
  const preview = await stack.preview(next);
  expect(preview.actions).toEqual({
    source: "replace",
    bumped: "update",
    "other-kind": "update",
    "on-apply": "replace",
  });
  expect(preview.text).toContain("is undecided until the value of `type` is known");

  const { actions, steps } = await stack.up(next);
  expect(actions).toEqual({ source: "replace", bumped: "update", "other-kind": "replace", "on-apply": "replace" });
  expect(steps.slice(0, 2)).toEqual(["delete-replaced on-apply", "delete-replaced source"]);
  expect(sent(stack)).toEqual(["on-apply@2023-08-01", "other-kind@2022-05-01"]);
});
