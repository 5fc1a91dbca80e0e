import { expect, test } from "vitest";
import { coversAddress, exactPattern } from "../../src/policy/address.js";
import { decide } from "../../src/policy/decide.js";
import { explain } from "../../src/policy/explain.js";
import { compileCondition } from "../../src/rules/cel/condition.js";
import { changesBetween } from "../../src/values/changes.js";
import { formatPath, parsePattern } from "../../src/values/path.js";
import { literal } from "../support/values.js";
import { CORE, EVERYWHERE, entryOf, STORED } from "./cases.js";

function ruleOf(text, index) {
  const entry = entryOf(text);
  const line = index + 1;
  return {
    file: "spandrel.yaml",
    line,
    action: entry.then,
    order: entry.order,
    unknown: entry.unknown ?? "wait",
    depth: Number(entry.depth ?? 0),
    resources: [{ value: "thing", line }],
    addresses: entry.address ? [{ value: entry.address, line }] : [],
    changes: (entry.change ?? []).map((path) => ({ value: parsePattern(path), line })),
    condition: entry.if && compileCondition(entry.if, line),
  };
}

function decided(rules, edit, more = {}) {
  const stored = more.old ?? STORED;
  const [old, now] = [literal(stored), literal(more.new ?? (edit && { ...stored, ...edit }))];
  const changed = edit ? changesBetween(old, now).map(({ path }) => path) : [];
  const change = {
    type: "thing",
    address: "thing.main",
    action: edit ? "change" : "delete",
    stage: "plan",
    changed: changed.filter(([name]) => name in STORED),
    forcing: changed.filter(([name]) => name === "zone"),
  };
  return decide({ rules: rules.map(ruleOf), workspace: "prod", ...more }, { ...change, ...more, old, new: now });
}

function inShort({ kind, by, order, reasons }) {
  const words = (...all) => all.filter(Boolean).join(" ");
  const each = reasons.map(({ kind, paths, overrules }) =>
    words(kind, paths.map(formatPath).join(), overrules && `over ${overrules.line}`),
  );
  return words(kind, by && `by ${by}`, order) + (each.length > 0 ? `: ${each.join("; ")}` : "");
}

test.each([...EVERYWHERE, ...CORE])("%s: %j", (_, rules, edit, expected, more) => {
  expect(inShort(decided(rules, edit, more))).toBe(expected);
});

test("an explanation gives the values, the rule that it overrules, and the way round an unknown", () => {
  const said = (...args) => explain(decided(...args).reasons[0], formatPath, () => ['"a"', '"b"']);
  expect(said(["deny zone"], { zone: "b" })).toBe(
    "Replacement denied by a rule: the change to `zone` would replace the resource, which the rule at spandrel.yaml:1 " +
      'denies. `zone` goes from "a" to "b".',
  );
  expect(said(["deny zone"], { zone: "?" })).toContain("not known yet, and may turn out the same");
  expect(said(['deny zone if new.zone == "x"'], { zone: "?" })).toMatch(
    /dependents may have been destroyed.*`unknown: deny`/,
  );
  expect(said(["allow", "deny +depth=1"], null)).toMatch(
    /spandrel.yaml:1 overrules the inherited rule at spandrel.yaml:2 \(deny\) for this object\.$/,
  );
});

test("a rule in Terraform's names sees a published plugin's resource under them", () => {
  const terraform = {
    type: "thing",
    old: literal({ time_zone: "a" }),
    new: literal({ time_zone: "b" }),
    path: () => ["time_zone"],
  };
  const more = { type: "pkg:index:Thing", terraform };
  expect(inShort(decided(['deny time_zone if new.time_zone == "b"'], { zone: "b" }, more))).toBe("deny: deny zone");
  expect(inShort(decided(["deny zone"], { zone: "b" }, more))).toBe("delete");
  // A rule that fits both types may have paths in both vocabularies.
  const both = { ...ruleOf("deny zone", 0), resources: [] };
  const mixed = { ...both, changes: [...both.changes, { value: ["admin_login"], line: 1 }] };
  const edit = { old: literal({ zone: "a" }), new: literal({ zone: "b" }), changed: [["zone"]], forcing: [["zone"]] };
  expect(decide({ rules: [mixed] }, { ...more, ...edit, action: "change", stage: "plan" }).kind).toBe("deny");
});

const URN = "urn:pulumi:prod::shop::my:index:Group$aws:rds/instance:Instance::db";

test.each([
  ["module.db", "module.db.aws_db_instance.this[0]", true],
  ["module.db", 'module.db["a"].aws_db_instance.this', true],
  ["module.db", "module.db2.aws_db_instance.this", false],
  ["aws_instance.web", 'aws_instance.web["a"]', true],
  ["aws_instance.web", "aws_instance.web2", false],
  ["aws_instance.web", "module.a.aws_instance.web", false],
  ["*aws_instance.web", "module.a.aws_instance.web[1]", true],
  ["aws_instance.web[1]", "aws_instance.web[10]", false],
  ['aws_instance.web["a', 'aws_instance.web["a.b"]', false],
  ['aws_instance.web["a\\*"]', 'aws_instance.web["ab"]', false],
  ['aws_instance.web["a*"]', 'aws_instance.web["ab"]', true],
  ["db", URN, true],
  ["d", URN, false],
  ["urn:*:Instance::db", URN, true],
  ["urn:pulumi:dev::*", URN, false],
  ["*Instance*", URN, false],
])("the pattern %s against %s is %s", (pattern, address, expected) => {
  expect(coversAddress(pattern, address)).toBe(expected);
});

test.each(['a.b["*"]', 'a.b["\\\\*"]', 'a.b["x\\"]*"]', `${URN}*`])(
  "the exact pattern of %s covers it alone",
  (address) => {
    expect(coversAddress(exactPattern(address), address)).toBe(true);
    expect(coversAddress(exactPattern(address), address.replace("*", "other"))).toBe(false);
  },
);
