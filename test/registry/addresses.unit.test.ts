import { expect, test } from "vitest";
import { parseCliConfig } from "../../src/hcl/syntax.js";
import { proxyFor } from "../../src/registry/proxy.js";
import { formatSource, parseSource } from "../../src/registry/source.js";
import { checkSecure } from "../../src/registry/urls.js";
import { compareVersions, satisfies } from "../../src/registry/versions.js";

test.each([
  ["Azure/azapi", "azure/azapi", "registry.opentofu.org"],
  ["registry.opentofu.org/a/b", "registry.opentofu.org/a/b", "registry.opentofu.org"],
  ["Example.COM:443/a/google-beta", "example.com/a/google-beta", "example.com"],
  ["bücher.example:8443/a/b", "xn--bcher-kva.example:8443/a/b", "xn--bcher-kva.example:8443"],
])("the source %s is %s", (text, formatted, host) => {
  expect(parseSource(text).host).toBe(host);
  expect(formatSource(parseSource(text))).toBe(formatted);
  expect(parseSource(formatted)).toEqual(parseSource(text));
});

test.each([
  ["tls", "`hashicorp/tls`"],
  ["", "NAMESPACE/TYPE"],
  ["../a/b", "host name"],
  ["a/..", "letters and digits"],
  ["a/b@1.0.0", "version apart"],
  ["hashicorp/terraform-provider-tls", "Did you mean `hashicorp/tls`?"],
  ["https://me:secret@example.com/a/b", "`https://example.com/a/b` is not"],
])("the source %j is refused", (text, advice) => {
  expect(() => parseSource(text)).toThrow(advice);
});

const VERSIONS = ["0.9.0", "1.0.0", "1.2.0", "1.2.9", "1.10.0", "2.0.0-rc.2", "2.0.0-rc.10", "2.0.0", "10.0.0"];

test("versions sort by number", () => {
  expect(VERSIONS.toSorted().sort(compareVersions)).toEqual(VERSIONS);
});

test.each([
  ["", "0.9.0 1.0.0 1.2.0 1.2.9 1.10.0 2.0.0 10.0.0"],
  ["1.2", "1.2.0"],
  ["v1.2.9", "1.2.9"],
  ["~> 1", "1.0.0 1.2.0 1.2.9 1.10.0"],
  ["~>1.2", "1.2.0 1.2.9 1.10.0"],
  ["~> 1.2.0", "1.2.0 1.2.9"],
  ["> 1.2, <= 2, != 1.10.0", "1.2.9 2.0.0"],
  [">= 2.0.0-rc.2", "2.0.0 10.0.0"],
  ["= 2.0.0-rc.2", "2.0.0-rc.2"],
  ["2.0.0-rc.2, >= 2", ""],
])("the constraint %j admits %s", (constraint, admitted) => {
  expect(VERSIONS.filter((version) => satisfies(version, constraint)).join(" ")).toBe(admitted);
});

test.each(["^1.2", "~1.2", "1.x", "latest", ">= 1 < 2", "1,", "1.2.3.4", "=> 1", "9".repeat(40)])(
  "%j is not a constraint",
  (constraint) => expect(() => satisfies("1.0.0", constraint)).toThrow("is not a version constraint"),
);

test.each([
  ["https://r.example", {}, "secure.example:3128"],
  ["http://r.example", {}, "plain.example"],
  ["https://a.r.example", { NO_PROXY: "other.example, .r.example" }, undefined],
  ["https://a.r.example", { no_proxy: "R.example:443" }, undefined],
  ["https://a.r.example", { NO_PROXY: "r.example:8443" }, "secure.example:3128"],
  ["https://our.example", { NO_PROXY: "r.example" }, "secure.example:3128"],
  ["https://192.0.2.7", { NO_PROXY: "192.0.2.0/24" }, undefined],
  ["https://192.0.2.7", { NO_PROXY: "192.0.2.0/30,x/99" }, "secure.example:3128"],
  ["https://r.example", { NO_PROXY: "*" }, undefined],
  ["http://localhost:8080", {}, undefined],
])("%s with %j goes through %s", (url, env, proxy) => {
  const proxies = { HTTPS_PROXY: "secure.example:3128", http_proxy: "http://plain.example" };
  expect(proxyFor(new URL(url), { ...proxies, ...env })?.host).toBe(proxy);
});

test("plain http is for loopback only", () => {
  expect(() => checkSecure(new URL("http://localhost:1/"))).not.toThrow();
  for (const url of ["http://127.0.0.1.example/", "http://r.example/", "file:///a.zip"]) {
    expect(() => checkSecure(new URL(url))).toThrow("is refused");
  }
});

test("credentials are read from both syntaxes, and not from comments", () => {
  const hcl = `# credentials "a.example" { token = "old" }
    plugin_cache_dir = "$HOME/{cache}" // a comment
    provider_installation { direct { exclude = ["a/*", "b/*",] } }
    /* credentials "b.example" {
      token = "old" } */
    credentials "a.example" { token = "x#y//\\"z" }
    credentials_helper "vault" { args = ["--path", "a b"] }`;
  const json = JSON.stringify({
    credentials: { "a.example": { token: 'x#y//"z' } },
    credentials_helper: { vault: { args: ["--path", "a b"] } },
  });
  const config = { tokens: new Map([["a.example", 'x#y//"z']]), helper: { name: "vault", args: ["--path", "a b"] } };
  expect([parseCliConfig(hcl), parseCliConfig(json)]).toEqual([config, config]);
  expect(() => parseCliConfig('\ncredentials "a" { token = "secret')).toThrow(/^line 2 is not understood$/);
  expect(() => parseCliConfig('credentials "a" {')).toThrow("incomplete");
  expect(() => parseCliConfig(`a = ${"[".repeat(1e5)}`)).toThrow("deep");
});
