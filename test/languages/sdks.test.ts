import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, snapshot, spandrel } from "../support/cli.js";
import { scratchDir } from "../support/tools.js";
import { pathWith, projectFile, read, stepsOf, write } from "./projects.js";

const CLIS = { oldest: () => pathWith("generator"), current: () => pathWith("current", "hosts", "generator") };

function projectIn(runtime, files = {}, PATH = CLIS.oldest()) {
  const dir = folderWith({ ...projectFile(runtime), ...files });
  const home = scratchDir();
  const attempt = (line, env = {}) => spandrel(dir, line.split(" "), { PATH, PULUMI_HOME: home, ...env });
  async function run(line, env = {}) {
    const ran = await attempt(line, env);
    expect(ran.status, ran.stderr).toBe(0);
    return ran;
  }
  return { dir, run, attempt };
}

test.for(Object.keys(CLIS))("the %s CLI writes a .NET project that names only files it has", async (cli) => {
  const { dir, run } = projectIn("dotnet", {}, CLIS[cli]());
  const [reference, exclusion] = stepsOf(await run("add spandrel/fixture"));

  expect([reference, exclusion]).toEqual([
    "dotnet add reference ./sdks/fixture/Pulumi.Fixture.csproj",
    expect.stringContaining("DefaultItemExcludes"),
  ]);
  const project = read(dir, "sdks/fixture/Pulumi.Fixture.csproj");
  const named = [...project.matchAll(/<(?:None|EmbeddedResource) Include="(.*?)"/g)].map(([, path]) => path);
  expect(new Set(named)).toEqual(new Set(["version.txt", "pulumi-plugin.json"]));
  expect(readdirSync(join(dir, "sdks/fixture"))).toEqual(expect.arrayContaining([...named, "Thing.cs"]));
  expect(JSON.stringify(snapshot(join(dir, "sdks")))).not.toMatch(/logo\.png|127\.0\.0\.1/);
});

test.for(Object.keys(CLIS))("the %s CLI writes Java sources with the resource that they load", async (cli) => {
  const { dir, run } = projectIn("java", {}, CLIS[cli]());
  expect(stepsOf(await run("add spandrel/fixture --name my-things"))).toEqual([expect.stringContaining("README.md")]);

  const main = join(dir, "sdks/my-things/src/main");
  const [, resource] = /"(.*version\.txt)"/.exec(read(main, "java/com/pulumi/mythings/Utilities.java"));
  expect(read(main, `resources/${resource}`)).toBe("1.0.0");
  expect(read(dir, "sdks/my-things/README.md")).toContain("sdks/my-things/src/main/java");
});

test("a Go SDK keeps the import path that the program has, across a major version", async () => {
  const module = "github.com/pulumi/pulumi-terraform-provider/sdks/go/tls";
  const { dir, run } = projectIn("go", {
    "go.mod": `module story\n// was ${module}/v2\nrequire ${module}-other/v9 v9.0.0\nrequire ${module}/v3 v3.1.0\n`,
  });
  expect(stepsOf(await run("add hashicorp/tls 4.0.4"))[0]).toBe(`go mod edit -replace ${module}/v3=./sdks/tls`);
  expect(read(dir, "sdks/tls/go.mod")).toContain(`module ${module}/v3\n`);
  expect(read(dir, "sdks/tls/tls/privateKey.go")).toContain(`"${module}/v3/tls/internal"`);

  const commands = stepsOf(await run("add spandrel/legacy")).filter((step) => !step.startsWith("#"));
  expect(commands.map((step) => step.split(" ")[2])).toEqual(["edit", "edit", "tidy"]);
});

test("an SDK that is still right needs no generator, and an edited one is written again", async () => {
  const { dir, run, attempt } = projectIn("python", { "uv.lock": "" });
  expect(stepsOf(await run("add spandrel/fixture"))).toEqual(["uv add --editable ./sdks/fixture"]);
  const written = snapshot(dir);
  await run("install", { PATH: "" });
  expect(snapshot(dir)).toEqual(written);

  write(dir, "sdks/fixture/pulumi_fixture/thing.py", "edited");
  expect((await attempt("install", { PATH: "" })).status).toBe(2);
  await run("install");
  expect(snapshot(dir)).toEqual(written);
});

test("without `pulumi` or its generator, the error names what is missing and nothing changes", async () => {
  const { dir, attempt } = projectIn("go", {}, pathWith());
  const before = snapshot(dir);

  expect(await attempt("add spandrel/fixture", { PATH: "" })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("`pulumi` is not on PATH"),
  });
  expect(await attempt("add spandrel/fixture")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("include pulumi-language-go"),
  });
  expect(snapshot(dir)).toEqual(before);
});

test("a project that moves to YAML loses its SDK and has nothing to run", async () => {
  const { dir, run } = projectIn("nodejs");
  await run("add spandrel/fixture");
  write(dir, "Pulumi.yaml", read(dir, "Pulumi.yaml").replace("nodejs", "yaml"));

  expect(stepsOf(await run("install", { PATH: "" }))).toEqual([]);
  expect(existsSync(join(dir, "sdks"))).toBe(false);
});
