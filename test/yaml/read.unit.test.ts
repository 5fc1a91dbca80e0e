import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { readYaml } from "../../src/yaml/read.js";
import { folderWith } from "../support/cli.js";

const item = z.strictObject({
  version: z.string(),
  kind: z.optional(z.enum(["single", "many"])),
  only: z.optional(z.union([z.string(), z.array(z.string())])),
});
const schema = z.strictObject({ items: z.optional(z.record(z.string(), item)) });
const read = (content: string | Uint8Array) => readYaml(join(folderWith({ "a.yaml": content }), "a.yaml"), schema);

const PLAIN = "items:\n  a:\n    version: 4.10\n  é:\n    version: 4.10\n";
const utf16 = () => Buffer.from(`\ufeff${PLAIN}`, "utf16le");

test.each([
  ["plain", PLAIN],
  ["a byte order mark", `\ufeff${PLAIN}`],
  ["CRLF", PLAIN.replaceAll("\n", "\r\n")],
  ["CR after a comment", `# note\n${PLAIN}`.replaceAll("\n", "\r")],
  ["UTF-16LE", utf16()],
  ["UTF-16BE", utf16().swap16()],
  ["document markers", `---\n${PLAIN}...\n`],
  ["an alias", "items:\n  a: &a\n    version: 4.10\n  é: *a\n"],
  ["a merge key", "items:\n  a: &a\n    version: 4.10\n  é:\n    <<: *a\n"],
  ["JSON", '{"items": {"a": {"version": "4.10"}, "é": {"version": 4.10}}}'],
])("%s reads the same, with 4.10 as text", (_, content) => {
  expect(read(content)?.data).toEqual({ items: { a: { version: "4.10" }, é: { version: "4.10" } } });
});

test("an empty file is empty, and a missing one is undefined", () => {
  for (const text of ["", "# nothing\n", "---\n", "items:\n  # a: {}\n"]) expect(read(text)?.data).toEqual({});
  expect(readYaml(join(folderWith({}), "a.yaml"), schema)).toBeUndefined();
});

test("a path gives its line, or that of the nearest key above", () => {
  const yaml = read("# head\nitems:\n  a:\n    version: 1\n    only:\n      - x\n      - y\n");
  expect(yaml?.lineOf(["items", "a", "only", 1])).toBe(7);
  expect(yaml?.lineOf(["items", "a", "kind"])).toBe(3);
});

const laughs = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`).join("\n");

test.each([
  ["items:\n  a:\n    verison: 1\n", ":3: `items.a.verison` is not a known key. Did you mean `version`?"],
  ["colour: red\n", ":1: `colour` is not a known key. The keys here are `items`."],
  ["items:\n  a:\n    kind: many\n", ":2: `items.a.version` is missing."],
  ["items:\n  a:\n    version: [1]\n", ":3: `items.a.version` must be text, but is a list."],
  ["items:\n  a:\n    version: 1\n    kind: mny\n", "but is `mny`. Did you mean `many`?"],
  ["items:\n  a:\n    version: 1\n    only: {}\n", ":4: `items.a.only` must be text or a list, but is a mapping."],
  ["items:\n  a:\n    version: 1\n    only:\n      - []\n", ":5: `items.a.only[0]` must be text"],
  ["- a\n", ":1: the file must be a mapping, but is a list."],
  ["items: {}\nitems: {}\n", ":2: the key `items` appears twice."],
  ["items: {}\n---\nitems: {}\n", ":2: a second YAML document"],
  ["items:\n  a:\n    version:\u00a01\n    kind: many\n", ":3: this line has a no-break space."],
  ["```yaml\nitems:\n```\n", ":1: this is a Markdown fence"],
  ["items:\n\ta: 1\n", ":2: YAML does not allow tabs"],
  ["items:\n  a:\n    version: !old.x && y\n", "Put the value in quotes."],
  ["items:\n  a:\n    version: ! old\n", "Put the value in quotes."],
  ["items:\n  a:\n    version: >= 1.2\n", ":3: a value that starts with `>` or `|` needs quotes."],
  ["items:\n  a:\n    only: [*_cert]\n", ":3: `*_cert` names no anchor."],
  ["items: &a\n  a: *a\n", ":2: `*a` is inside the value"],
  [`k0: &k0 x\n${laughs}`, "aliases repeat a value more than 10000 times"],
  [`a: &a "${"x".repeat(10_000)}"\nb: [${Array(2000).fill("*a")}]`, "with its aliases written out"],
  [`[${"a,".repeat(600_000)}]`, "more than 1000000 keys"],
  ["[".repeat(200) + "]".repeat(200), "nested deeper than 100 levels"],
  ["[".repeat(20_000) + "]".repeat(20_000), "nested deeper than 100 levels"],
  [Buffer.from("# caf\xe9\n", "latin1"), "Save it as UTF-8."],
  [Buffer.alloc(2 ** 24 + 1, "#"), "larger than 16 MiB"],
])("bad input %# is refused with its cause", (content, message) => {
  expect(() => read(content)).toThrow(
    expect.objectContaining({ name: "UserError", message: expect.stringContaining(message) }),
  );
});
