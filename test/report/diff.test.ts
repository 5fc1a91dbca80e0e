import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.js";
import { spandrel } from "../support/cli.js";
import { providerBinary } from "../support/tools.js";
import { tofuDump } from "../upgrade/oracle.js";
import { dumpOf, folderWithBoth, HOSTILE, NEW, OLD } from "./schemas.js";

const diff = (args, files = {}) => spandrel(folderWithBoth(files), ["diff", ...args]);
const inFormat = async (format) => (await diff(["old.json", "new.json", "--format", format])).stdout;

test("JSON attributes each change, says whom it breaks, and lists every path", async () => {
  const { changes } = JSON.parse(await inFormat("json"));
  const lines = changes.map(({ kind, type, path, change, breaks }) =>
    [kind, type, path, change, breaks.terraform && "terraform", breaks.pulumi && "pulumi"].filter(Boolean).join(" "),
  );
  expect(lines).toEqual([
    "provider role widened pulumi",
    "resource p_gone removed terraform pulumi",
    "resource p_thing dropped removed terraform pulumi",
    "resource p_thing filter narrowed terraform pulumi",
    "resource p_thing rule widened pulumi",
    "resource p_thing single retyped terraform",
    "resource p_thing size retyped terraform pulumi",
    "resource p_thing token now-sensitive terraform",
    "resource p_thing zone now-required terraform pulumi",
    ...[0, 1, 2, 3, 4, 5].map((depth) => `resource p_tree ${"not.".repeat(depth)}end widened pulumi`),
    "data p_thing outer.inner widened pulumi",
    "resource p_new added",
    "resource p_thing schema-version",
    `resource p_thing ${HOSTILE} added`,
    "resource p_thing dated deprecated",
  ]);
});

test("text puts what breaks first, a repeated change once, and a provider's words on one harmless line", async () => {
  const text = await inFormat("text");
  expect(text.match(/^\S.*/gm)).toEqual([
    "old.json → new.json",
    "15 changes: 7 breaking for Terraform, 9 for Pulumi.",
    "Breaks Terraform and Pulumi (5)",
    "Breaks Pulumi only (4)",
    "Breaks Terraform only (2)",
    "Breaks nothing (4)",
  ]);
  expect(text.match(/.*p_tree.*/g)).toEqual([
    "  widened  p_tree.end (in 6 places): max_items = 1 was lifted: end becomes ends",
  ]);
  expect(text).not.toMatch(/[^\n\P{Cc}]|\u202e/u);
});

test("Markdown lets a provider's words make no markup, link, mention or cell", async () => {
  const markdown = await inFormat("markdown");
  expect(markdown).toContain("| `p_tree.end` in 6 places | widened | max_items = 1 was lifted: end becomes ends |");
  const rows = markdown.split("\n").filter((line) => line.includes("window.ran"));
  expect(rows).toHaveLength(2);
  for (const row of rows) {
    const unescaped = row.replace("`p_thing.dated`", "").replace(/\\./g, "");
    expect(unescaped.split("|")).toHaveLength(5);
    expect(unescaped).not.toMatch(/[<>[\]`]|@team|:\/\//);
  }
});

test("Markdown fits in a pull request's comment, and says what it left out", () => {
  const breaks = { terraform: true, pulumi: true };
  const removal = (_, index) => ({
    kind: "resource",
    type: `p_${index}`,
    path: "",
    change: "removed",
    breaks,
    summary: "gone",
  });
  const markdown = renderMarkdown({ from: "a", to: "b", changes: Array.from({ length: 5000 }, removal) });
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/[\d,]+ more changes would not fit/);
});

test("--check exits with 1 for a breaking change only, and an error with 2", async () => {
  const grown = { ...OLD, resource_schemas: { ...OLD.resource_schemas, p_new: { block: {} } } };
  const files = {
    "grown.json": dumpOf({ p: grown }),
    "two.json": dumpOf({ "a/a/x": OLD, "a/a/y": NEW }),
    "cut.json": "{",
  };
  const runs = [];
  for (const args of ["new.json", "grown.json", "cut.json", "two.json", "none.json"]) {
    const { status, stderr } = await diff(["old.json", args, "--check"], files);
    runs.push(`${status} ${stderr.split("\n")[0]}`);
  }
  expect(runs).toEqual([
    "1 ",
    "0 ",
    "2 error: cut.json is not a provider schema: it is not JSON, or is cut short.",
    "2 error: two.json has no provider `p`. Choose one with --provider: a/a/x, a/a/y",
    "2 error: there is no file `none.json`.",
  ]);
});

test("sources, binaries and OpenTofu's dumps give the same changes", async () => {
  const versions = ["4.0.4", "4.3.0"];
  const kinds = [
    versions.map((version) => `hashicorp/tls@${version}`),
    versions.map((version) => providerBinary("tls", version)),
    [await tofuDump("tls", "4.0.4"), await tofuDump("tls", "4.3.0")],
  ];
  const changesOf = async (sides) => JSON.parse((await diff([...sides, "--format", "json"])).stdout).changes;
  const [fromSources, ...others] = await Promise.all(kinds.map(changesOf));
  expect(fromSources).toContainEqual({
    kind: "resource",
    type: "tls_cert_request",
    path: "subject",
    change: "widened",
    breaks: { terraform: false, pulumi: true },
    summary: "max_items = 1 was lifted: subject becomes subjects",
  });
  expect(others).toEqual([fromSources, fromSources]);
  expect(await changesOf([kinds[0][1], kinds[2][1]])).toEqual([]);
});
