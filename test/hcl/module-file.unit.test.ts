// biome-ignore-all lint/suspicious/noTemplateCurlyInString: HCL's own templates
import { expect, test } from "vitest";
import { moduleSettingsOf } from "../../src/hcl/module-file.js";
import { parseHosts } from "../../src/hcl/syntax.js";

const literals = (name, text) =>
  moduleSettingsOf(name, text).flatMap(({ path, value }) => (value === undefined ? [] : `${path.join("/")}=${value}`));

const TEXT = [
  'resource "a_b" c { # }',
  '  template = "} ${lookup({ "x" = "}" }, "x")} $${ %{ if a == b }\\"%{ endif }"',
  "  script = <<-EOT",
  '    } when = destroy "',
  "  EOT",
  "  list = [for a in b : {",
  "    when = destroy }]",
  "  map = { for k, v in w : k => v }",
  '  choice = a ? "x" : "y" /* } */',
  '  provisioner "local-exec" { when = destroy }',
  '  tags = { "a b" : "c", (d) = 1, größe = 2 }',
  "}",
  "removed {",
  "  from = module.a.b_c.d",
  "}",
].join("\n");

test("only what is literal and really there is read, however the file is saved", () => {
  for (const text of [TEXT, `\ufeff${TEXT}\n`, TEXT.replaceAll("\n", "\r\n")])
    expect(literals("main.tf", text).filter((each) => !each.includes("/map/"))).toEqual([
      "resource/a_b/c/provisioner/local-exec/when=destroy",
      "resource/a_b/c/tags/a b=c",
      "resource/a_b/c/tags/größe=2",
      "removed/from=module.a.b_c.d",
    ]);
  const json = '{ "resource": { "a_b": { "c": { "provisioner": [{ "local-exec": { "when": "destroy" } }] } } } }';
  expect(literals("main.tf.json", json)).toEqual(["resource/a_b/c/provisioner/local-exec/when=destroy"]);
});

test.each([
  ['a = "secret', "line 1 has a string that does not end"],
  ['\na = "${b', "line 2 has an interpolation that does not end"],
  ["a = <<EOT\nb", "heredoc that does not end"],
  ["a {", "a block does not end"],
  ["}", "closes nothing"],
  ["a {".repeat(1e4), "more than 200 deep"],
  [`a = ${'"${'.repeat(1e4)}`, "more than 200 deep"],
])("a broken file is refused: %#", (text, cause) => {
  expect(() => moduleSettingsOf("main.tf", text)).toThrow(cause);
});

test("host blocks give their services", () => {
  expect(parseHosts('host "a.test" { services = { "providers.v1" = "https://b.test/" } }\nhost "c.test" {}')).toEqual(
    new Map([
      ["a.test", new Map([["providers.v1", "https://b.test/"]])],
      ["c.test", new Map()],
    ]),
  );
});
