import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi, ROOT, toolPath } from "../support/tools.js";
import { outputOf, pathWith, read } from "./projects.js";

const EXAMPLE = join(ROOT, "examples", "typescript");

/** What `npm install` would make of the example's package.json, from the checkout's own packages. */
function linkPackages(dir: string, sdks: string[]) {
  const modules = join(dir, "node_modules");
  rmSync(modules);
  mkdirSync(join(modules, "@pulumi"), { recursive: true });
  for (const name of ["@pulumi/pulumi", "@types", "typescript"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  }
  for (const name of sdks) symlinkSync(join(dir, "sdks", name), join(modules, "@pulumi", name));
}

test("the TypeScript example runs under plain `pulumi up`, from the oldest CLI and then the current one", async () => {
  const names = readdirSync(EXAMPLE).filter((name) => /\.(ts|json|yaml)$/.test(name));
  const files = Object.fromEntries(names.map((name) => [name, read(EXAMPLE, name)]));
  files["Pulumi.yaml"] = files["Pulumi.yaml"].replace(/^name: .*/m, "name: story");
  const stack = await stackWith({ files, env: { PATH: pathWith("early") } });
  await stack.spandrel("install");
  linkPackages(stack.dir, ["random", "local"]);

  const first = await stack.up(undefined, { binary: toolPath("pulumi") });
  expect(first.actions).toEqual({ user: "create", password: "create", settings: "create" });
  const settings = read(stack.dir, outputOf(stack, "settingsFile"));
  expect(settings).toMatch(new RegExp(`^PGUSER=${outputOf(stack, "userName")}\nPGPASSWORD=\\w{24}\n$`));

  const longer = { ...FAILING, binary: currentPulumi(), args: ["--config", "passwordLength=32"] };
  expect((await stack.up(undefined, longer)).text).toContain("The database already uses this password.");
  expect(read(stack.dir, outputOf(stack, "settingsFile"))).toBe(settings);
});
