import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutPlugin, withPlugin } from "../../src/layout/pulumi-file.js";
import { editList, editYaml } from "../../src/yaml/edit.js";
import { emptyFile, encodeText, readText } from "../../src/yaml/text.js";
import { folderWith } from "../support/cli.js";

const file = (text: string) => ({ ...emptyFile("a.yaml"), text });

test.each([
  ["", ["a", "b"], "x", "a:\n  b: x\n"],
  ["# note", ["a"], "x", "# note\na: x\n"],
  ["---\n", ["a"], "x", "---\na: x\n"],
  ["a:   1.0   # why\nb:  'q'\n", ["a"], "2.0.0", "a:   2.0.0   # why\nb:  'q'\n"],
  ["a: 1\n", ["a"], ">= 4.10", 'a: ">= 4.10"\n'],
  [
    "a:\n    b: 1 # one\n\n# next\nz: 010\n",
    ["a", "c", "d"],
    "x",
    "a:\n    b: 1 # one\n    c:\n        d: x\n\n# next\nz: 010\n",
  ],
  ["a: # none yet\nz: 1\n", ["a", "b"], "x", "a: # none yet\n  b: x\nz: 1\n"],
  ["a: {} # none\nz: 1\n", ["a", "b"], "x", "a: # none\n  b: x\nz: 1\n"],
  ["a: ~\n", ["a", 0], "x", "a:\n  - x\n"],
  ["a:\n- x\nz: 1\n", ["a", 1], "y", "a:\n- x\n- y\nz: 1\n"],
  ["a: |\n  text\n\n  more\n", ["b"], "x", "a: |\n  text\n\n  more\nb: x\n"],
  ["a: 1\r\n", ["b", "c"], "x", "a: 1\r\nb:\r\n  c: x\r\n"],
  ["# note\ra: 1\r", ["b"], "x", "# note\na: 1\nb: x\n"],
  ["a: {b: 1} # flow\nz:   1\n", ["a", "c"], "x", "a: {b: 1, c: x} # flow\nz:   1\n"],
  ["a: &a\n  v: 1\nb:\n  <<: *a\n", ["b", "v"], "x", "a: &a\n  v: 1\nb:\n  <<: *a\n  v: x\n"],
  ["a:\n  b: 1\n# about c\nc: 2\n", ["a"], undefined, "# about c\nc: 2\n"],
  ["a:\n  - b: 1\n    c: 2\n  - d\n", ["a", 0], undefined, "a:\n  - d\n"],
  ["a: 1\n", ["constructor", "b"], "x", "a: 1\nconstructor:\n  b: x\n"],
])("edit %# changes nothing else", (before, path, value, after) => {
  expect(editYaml(file(before), path, value).text).toBe(after);
});

test("an edit that would reach another entry through an anchor is refused", () => {
  expect(() => editYaml(file("a: &a\n  v: 1\nb: *a\n"), ["a", "v"], "2")).toThrow(
    "a.yaml:2: cannot change `a.v` alone",
  );
});

test("list items that stay keep their comments", () => {
  expect(editList(file("a:\n  - x\n  - y # why\n"), ["a"], ["z", "y"]).text).toBe("a:\n  - y # why\n  - z\n");
});

test.each([
  ["UTF-8", (text: string) => Buffer.from(text)],
  ["UTF-16LE", (text: string) => Buffer.from(text, "utf16le")],
  ["UTF-16BE", (text: string) => Buffer.from(text, "utf16le").swap16()],
])("%s with a byte order mark is written back as it was saved", (_, encode) => {
  const saved = readText(join(folderWith({ a: encode("\ufeffa: é\r\n") }), "a"));
  expect(encodeText(editYaml(saved, ["b"], "x"))).toEqual(encode("\ufeffa: é\r\nb: x\r\n"));
});

test.each([
  "name: p # mine\n\nruntime: {name: nodejs}\n# the end\n",
  "name: p\nplugins:\n    analyzers:\n    - {name: a, path: b}\nconfig: {}\n",
  "name: p\r\nplugins:\r\n  providers:\r\n  - name: mine # local\r\n    path: ../bin\r\n",
])("a plugin that is added and removed leaves Pulumi.yaml %# as it was", (text) => {
  const plugin = { name: "tls", folder: ".spandrel/plugins/tls" };
  const added = withPlugin(file(text), plugin);
  expect(added.text).toContain("path: ./.spandrel/plugins/tls");
  expect(withPlugin(added, plugin)).toBe(added);
  expect(withoutPlugin(added, plugin).text).toBe(text);
});
