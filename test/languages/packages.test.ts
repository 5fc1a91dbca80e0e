// Spandrel as a parameterized provider, under the current CLI and its YAML host.
import { appendFileSync, copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { answers, parseParameters } from "../../src/project/files/packages.js";
import { run } from "../support/cli.js";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi, fixtureBinary } from "../support/tools.js";
import { outputOf, pathWith, projectFile, read, stepsOf, write } from "./projects.js";

async function yamlStack() {
  const env = { PATH: pathWith("current", "hosts") };
  const stack = await stackWith({ files: projectFile("yaml"), binary: currentPulumi(), env });
  // What follows `--` is the plugin's, so these commands cannot take the flags that `stack.pulumi` appends.
  const attempt = async (line) => {
    const { status, stdout, stderr } = await run(stack.dir, currentPulumi(), line.split(" "), stack.env);
    return { status, text: stdout + stderr };
  };
  return Object.assign(stack, {
    attempt,
    async succeed(line) {
      const { status, text } = await attempt(line);
      expect(status, text).toBe(0);
      return text;
    },
    program: (text) => write(stack.dir, "Main.yaml", text),
    packages: () => parse(read(stack.dir, "Pulumi.yaml")).packages,
  });
}

const request = (subject, exported) => `
resources:
  key: { type: "tls:PrivateKey", properties: { algorithm: ED25519 } }
  request: { type: "tls:CertRequest", properties: { privateKeyPem: "\${key.privateKeyPem}", ${subject} } }
outputs:
  name: \${request.${exported}.commonName}
`;

test("a package from `pulumi package add` keeps its old names through an upgrade, and obeys the rules", async () => {
  const stack = await yamlStack();
  await stack.spandrel("register");
  await stack.succeed("package add spandrel hashicorp/tls 4.0.4");
  expect(stack.packages().tls).toMatchObject({ source: "spandrel", parameters: ["hashicorp/tls", "4.0.4"] });
  stack.program(request("subject: { commonName: example.com }", "subject"));
  expect((await stack.up()).actions).toEqual({ key: "create", request: "create" });
  const { id } = stack.resources().request;

  const lock = read(stack.dir, "spandrel.lock");
  expect((await stack.attempt("package get-schema spandrel hashicorp/tls 4.0.5")).text).toContain("spandrel upgrade");
  expect(read(stack.dir, "spandrel.lock")).toBe(lock);

  expect(stepsOf(await stack.spandrel("upgrade", "tls", "4.0.5"))).toEqual(["pulumi install"]);
  expect(stack.packages().tls.parameters).toEqual(["hashicorp/tls", "4.0.5"]);
  await stack.succeed("install");
  expect((await stack.up()).text).toContain("Use `subjects`");
  expect([stack.resources().request.id, outputOf(stack, "name")]).toEqual([id, "example.com"]);

  const rule = "{ resource: tls_cert_request, change: subject, then: deny, because: It has been signed. }";
  appendFileSync(join(stack.dir, "spandrel.yaml"), `rules: [${rule}]\n`);
  stack.program(request("subjects: [{ commonName: example.org }]", "subjects[0]"));
  expect((await stack.up(undefined, FAILING)).text).toContain("It has been signed.");
  expect(stack.resources().request.id).toBe(id);

  await stack.spandrel("remove", "tls");
  expect(parse(read(stack.dir, "Pulumi.yaml"))).toEqual({ name: "story", runtime: "yaml" });
});

test("`pulumi install` records the packages of Pulumi.yaml, and from then on the lock vouches for them", async () => {
  const stack = await yamlStack();
  const binary = join(stack.dir, "provider");
  copyFileSync(fixtureBinary("fixture"), binary);
  const entry = (parameters) => `{ source: spandrel, version: 1.0.0, parameters: [${parameters}] }`;
  const packages = (version) =>
    write(
      stack.dir,
      "Pulumi.yaml",
      `name: story\nruntime: yaml\npackages:\n  tls: ${entry(`hashicorp/tls, ${version}`)}\n` +
        `  own: ${entry("spandrel/fixture, --name, own, --path, ./provider")}\n`,
    );
  const locked = () => parse(read(stack.dir, "spandrel.lock")).providers;

  packages("4.0.4");
  await stack.spandrel("register");
  await stack.succeed("install");
  expect(locked()).toMatchObject({ tls: { version: "4.0.4" }, own: { source: "spandrel/fixture" } });

  packages("4.0.5");
  await stack.succeed("install");
  expect(locked().tls.version).toBe("4.0.5");
  expect(JSON.stringify(locked().tls)).toContain("subject");
  expect((await stack.spandrel("doctor")).stdout).toContain("its SDK is Pulumi's to write");

  // `pulumi install` leaves its plugins to end by themselves, and a binary that still runs cannot be written to.
  rmSync(binary);
  copyFileSync(fixtureBinary("fixture"), binary);
  appendFileSync(binary, "changed");
  stack.program('resources:\n  it: { type: "own:Thing", properties: { name: it } }\n');
  expect((await stack.up(undefined, FAILING)).text).toContain("does not match the hash in spandrel.lock");
  rmSync(join(stack.dir, ".spandrel"), { recursive: true });
  expect((await stack.attempt("install")).text).toContain("does not match the hash in spandrel.lock");
  expect(stack.takeCalls()).toEqual([]);

  expect((await stack.attempt("package add spandrel")).text).toContain("needs a provider as its parameter");
});

test("`pulumi package add` says what to run before `pulumi import`, and that is enough", async () => {
  const stack = await yamlStack();
  await stack.spandrel("register");
  expect(await stack.succeed("package add spandrel hashicorp/random 3.9.0")).toContain("Before an import, run");
  stack.program('resources:\n  provider: { type: "pulumi:providers:random" }\n');
  await stack.up();
  await stack.succeed("import --yes --skip-preview random:index/integer:Integer it 15,1,50");
  expect(stack.resources().it.outputs.result).toBe(15);
});

test("a YAML program uses what `spandrel add` installs, with no SDK, and can move to `packages`", async () => {
  const stack = await yamlStack();
  await stack.spandrel("add", "spandrel/fixture");
  stack.program(`
variables:
  sum: { "fn::invoke": { function: "fixture:add", arguments: { a: 1, b: 2 }, return: result } }
resources:
  it: { type: "fixture:Thing", properties: { name: it, big: "\${sum}" } }
`);
  expect((await stack.up()).actions).toEqual({ it: "create" });
  expect(stack.resources().it.outputs.big).toBe(3);
  stack.takeCalls();

  await stack.spandrel("register");
  await stack.succeed("package add spandrel spandrel/fixture");
  expect((await stack.up()).actions).toEqual({ it: "same" });
  await stack.destroy();
  expect(stack.takeCalls().map(({ operation }) => operation)).toEqual(["delete"]);
});

test.for([
  ["hashicorp/tls", true],
  ["HashiCorp/tls v4.0.5", true],
  ["hashicorp/tls ~>4.0 --only b --only a", true],
  ["hashicorp/tls 4.0.4", false],
  ["hashicorp/tls --only a", false],
  ["hashicorp/tls --path ./other", false],
  ["corp/tls", false],
])("the parameters `%s` follow the lock: %s", ([line, follows]) => {
  const spec = { name: "tls", source: "hashicorp/tls", only: ["a", "b"] };
  expect(answers(parseParameters(line.split(" ")), spec, { version: "4.0.5" })).toBe(follows);
});

test.for([
  ["--name a", "source is missing"],
  ["a/b 1.0.0 extra", "`extra` is one too many"],
  ["a/b --nmae x", "--nmae"],
])("the parameters `%s` are refused", ([line, cause]) => {
  expect(() => parseParameters(line.split(" "))).toThrow(cause);
});
