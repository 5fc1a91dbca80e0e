import { linkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyChanges } from "../../src/project/files/changes.js";
import { parseConfig } from "../../src/project/files/config.js";
import { sdkChanges } from "../../src/project/sdk/folder.js";
import { emptyFile, readText } from "../../src/yaml/text.js";
import { folderWith, snapshot } from "../support/cli.js";

test("a write that fails takes back those before it", () => {
  const dir = folderWith({ "a.yaml": "old", "gone/b": "b", c: "c", blocked: "a file" });
  const before = snapshot(dir);
  const file = readText(join(dir, "a.yaml"));
  expect(() =>
    applyChanges(dir, [
      { kind: "edit", path: "a.yaml", before: file, after: { ...file, text: "new" } },
      { kind: "delete", path: "gone/b" },
      { kind: "write", path: "c", content: "other" },
      { kind: "write", path: "new/deep/d", content: "d" },
      { kind: "write", path: "blocked/e", content: "e" },
    ]),
  ).toThrow(/cannot write blocked\/e.*Nothing was changed/s);
  expect(snapshot(dir)).toEqual(before);
});

test("what the user saves while a command runs is not overwritten", () => {
  const dir = folderWith({ "a.yaml": "old" });
  const before = readText(join(dir, "a.yaml"));
  writeFileSync(join(dir, "a.yaml"), "theirs");
  expect(() =>
    applyChanges(dir, [{ kind: "edit", path: "a.yaml", before, after: { ...before, text: "ours" } }]),
  ).toThrow("changed it while this command ran");
  expect(snapshot(dir)).toEqual({ "a.yaml": "theirs" });
});

test("only the files that Spandrel wrote in an SDK's folder are deleted", () => {
  const dir = folderWith({
    "index.ts": "program",
    "sdks/x/.spandrel-files": "old.js\r\n../../index.ts\r\n",
    "sdks/x/old.js": "generated",
    "sdks/x/notes.md": "mine",
  });
  applyChanges(dir, sdkChanges(dir, "x", new Map()));
  expect(snapshot(dir)).toEqual({
    "index.ts": "program",
    sdks: "",
    "sdks/x": "",
    "sdks/x/notes.md": "mine",
    "sdks/x/.spandrel-files": expect.stringMatching(/^#.*\n$/),
  });
  expect(sdkChanges(dir, "x", new Map([["a.js", ""]]))).toHaveLength(2);
});

test("build output goes with its SDK, and what an earlier removal left of it blocks nothing", () => {
  const built = ["obj/a.json", "node_modules/b/c.js", "pulumi_x.egg-info/PKG-INFO", "pulumi_x/__pycache__/a.pyc"];
  const dir = folderWith(Object.fromEntries(built.map((path) => [`sdks/x/${path}`, ""])));
  applyChanges(dir, sdkChanges(dir, "x", new Map([["pulumi_x/a.py", ""]])));
  applyChanges(dir, sdkChanges(dir, "x", new Map()));
  expect(snapshot(dir)).toEqual({});
});

test("a copy that was made by a hard link stays whole when its SDK is written again", () => {
  const dir = folderWith({});
  applyChanges(dir, sdkChanges(dir, "x", new Map([["a.js", "old"]])));
  linkSync(join(dir, "sdks/x/a.js"), join(dir, "copy.js"));
  applyChanges(dir, sdkChanges(dir, "x", new Map([["a.js", "new"]])));
  expect(snapshot(dir)).toMatchObject({ "sdks/x/a.js": "new", "copy.js": "old" });
});

test("a file that still has `replace-wrapped` is told the step to take", () => {
  const file = { ...emptyFile("spandrel.yaml"), text: "rules: []\nreplace-wrapped: [azure]\n" };
  expect(() => parseConfig(file)).toThrow(/^spandrel.yaml:2: `replace-wrapped` is no longer a key. Remove it./);
});
