import { readdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "../support/cli.js";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi, ROOT, toolPath } from "../support/tools.js";
import { read } from "./projects.js";

const EXAMPLE = join(ROOT, "examples", "typescript");

/** What `npm install` would add beside Pulumi's SDK for the example's package.json, from the checkout's own packages. */
function linkPackages(dir: string, sdks: string[]) {
  const modules = join(dir, "node_modules");
  for (const name of ["@types", "typescript"]) symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  for (const name of sdks) symlinkSync(join(dir, "sdks", name), join(modules, "@pulumi", name));
}

test("the TypeScript example compiles, and runs under the oldest CLI and then the current one", async () => {
  const names = readdirSync(EXAMPLE).filter((name) => /\.(ts|json|yaml)$/.test(name));
  const files = Object.fromEntries(names.map((name) => [name, read(EXAMPLE, name)]));
  files["Pulumi.yaml"] = files["Pulumi.yaml"].replace(/^name: .*/m, "name: story");
  const stack = await stackWith({ files });
  await stack.spandrel("install");
  linkPackages(stack.dir, ["random", "local"]);

  const compiled = await run(stack.dir, process.execPath, ["node_modules/typescript/bin/tsc"]);
  expect([compiled.status, compiled.stdout]).toEqual([0, ""]);
  const require = createRequire(join(stack.dir, "index.js"));
  const program = () => {
    delete require.cache[require.resolve("./index.js")];
    return { ...require("./index.js") };
  };

  const first = await stack.up(program, { binary: toolPath("pulumi") });
  expect(first.actions).toEqual({ user: "create", password: "create", settings: "create" });
  const { settingsFile, userName } = first.outputs;
  const settings = read(stack.dir, settingsFile);
  expect(settings).toMatch(new RegExp(`^PGUSER=${userName}\nPGPASSWORD=\\w{24}\n$`));

  const longer = { ...FAILING, binary: currentPulumi(), args: ["--config", "passwordLength=32"] };
  expect((await stack.up(program, longer)).text).toContain("The database already uses this password.");
  expect(read(stack.dir, settingsFile)).toBe(settings);
});
