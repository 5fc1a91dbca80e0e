import { expect, test } from "vitest";
import { Mapping, readMapping } from "../../src/pulumi/mapping/mapping.js";
import { assertCarried, terraformView } from "../../src/pulumi/mapping/translate.js";
import { compileCondition } from "../../src/rules/cel/condition.js";
import { numberOf } from "../../src/values/number.js";
import { listOf, objectOf, UNKNOWN } from "../../src/values/value.js";

const text = { type: 4 };
const many = (element, more = {}) => ({ type: 5, element, ...more });
const bucket = {
  policy: text,
  serial: { type: 2 },
  tags: { type: 6, element: { schema: text } },
  rule: many({ resource: { day_count: { type: 2 } } }),
  alias: many({ schema: text }),
  aliases: many({ schema: text }),
  versioning: many({ resource: { mfa_delete: { type: 1 } } }),
  logging: many({ resource: { target: text } }, { maxItems: 1 }),
  owner: { type: 6, element: { resource: { display_name: text } } },
};
const fields = {
  versioning: { maxItemsOne: true },
  owner: { element: { fields: { display_name: { name: "label" } } } },
};
const info = {
  provider: { resources: { s_bucket: bucket, s_bucket_legacy: bucket } },
  resources: {
    s_bucket: { tok: "s:index:BucketV2", fields },
    s_bucket_legacy: { tok: "s:index:Bucket", fields: null },
  },
};
const read = (json) => new Mapping(readMapping(Buffer.from(json), "s"));
const mapping = read(JSON.stringify(info));
const object = (entries) => objectOf(Object.entries(entries));
const viewOf = (old) => terraformView(mapping.resource("s:index:BucketV2"), { old: object(old), new: null });

test("a token that a plugin keeps for an older name has the same Terraform type", () => {
  expect([...mapping.types.values()]).toEqual(["s_bucket", "s_bucket"]);
});

test.each([
  [
    ["rules", 1, "dayCount"],
    ["rule", 1, "day_count"],
  ],
  [
    ["versioning", "mfaDelete"],
    ["versioning", 0, "mfa_delete"],
  ],
  [["logging"], ["logging"]],
  [
    ["owner", "label"],
    ["owner", "display_name"],
  ],
  [
    ["tags", "costCenter"],
    ["tags", "costCenter"],
  ],
  [
    ["alias", 0],
    ["alias", 0],
  ],
  [["policy", "Statement", 0], ["policy"]],
  [["onlyInPulumi"], ["onlyInPulumi"]],
])("the path %j is %j", (path, expected) => expect(viewOf({}).path(path)).toEqual(expected));

test("values take Terraform's shapes", () => {
  const { old } = viewOf({ id: "b-1", serial: "7", versioning: object({ mfaDelete: true }), rules: UNKNOWN });
  expect(Object.fromEntries(old.entries)).toMatchObject({
    id: "b-1",
    serial: numberOf(7),
    versioning: listOf([object({ mfa_delete: true })]),
    logging: listOf([]),
    rule: UNKNOWN,
    aliases: null,
  });
});

test("a condition on a value that the plugin transforms stops the run, and one on another value does not", () => {
  const { unfit } = viewOf({ policy: object({ Version: "1" }) });
  const check = (text) => () => {
    const rule = {
      file: "f",
      line: 1,
      resources: [{ value: "s_bucket" }],
      changes: [],
      condition: compileCondition(text, 1),
    };
    assertCarried([rule], mapping, "s:index:BucketV2", unfit);
  };
  expect(check('old.policy.contains("x")')).toThrow("f:1: the condition reads `policy`, whose value the plugin");
  expect(check("old.serial > 1")).not.toThrow();
});

test.each(["{", "null", "[1"])("the mapping %j is refused", (json) =>
  expect(() => read(json)).toThrow("cannot be read"),
);
