import { createHash } from "node:crypto";
import { cpSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findRuleSet } from "../../src/rules/find.js";
import { folderWith } from "../support/cli.js";

const one = (type) => `rules: [{ resource: ${type}, then: deny }]\n`;
const inherited = (type) => `inherited: true\n${one(type)}`;
const ENGINES = ["pulumi", "terraform"];

async function found(root, dir, search) {
  const { rules, warnings, maxDeletes } = await findRuleSet(join(root, dir), search);
  return {
    rules: rules.map(({ resources, depth }) => `${resources[0].value}${depth > 0 ? " inherited" : ""}`),
    warnings: warnings.map((text) => text.replaceAll(`${root}/`, "")),
    maxDeletes: maxDeletes[0]?.value,
  };
}
const find = (files, dir, engine) => found(folderWith(files), dir, { engine });

test.each(ENGINES)("under %s inherited files follow a folder's own, and a hidden one is named", async (engine) => {
  const files = {
    "spandrel.yaml": `${inherited("root")}include: ./limit.yaml\nmax-deletes: 9`,
    "limit.yaml": "max-deletes: 3",
    "a/spandrel.yaml": `${one("hidden")}max-deletes: 0`,
    "a/b/spandrel.yaml": inherited("middle"),
    "a/b/c/spandrel.yaml": `${one("own")}max-deletes: 5`,
  };
  expect(await find(files, "a/b/c", engine)).toEqual({
    rules: ["own", "middle inherited", "root inherited"],
    warnings: [expect.stringMatching(/^a\/spandrel.yaml does not apply here: a\/b\/c\/spandrel.yaml hides it/)],
    maxDeletes: 3,
  });
  expect((await find({ "spandrel.yaml": inherited("root"), "a/x": "" }, "a", engine)).rules).toEqual([
    "root inherited",
  ]);
});

test("without `inherited`, a file above serves a root module and not a Pulumi project", async () => {
  const files = { "spandrel.yaml": one("root"), "a/Pulumi.yaml": "name: a" };
  expect(await find(files, "a", "terraform")).toEqual({ rules: ["root"], warnings: [] });
  expect(await find(files, "a", "pulumi")).toEqual({
    rules: [],
    warnings: [expect.stringContaining("inherited: true")],
  });
  const workspace = { ...files, "spandrel.yaml": `providers: { tls: { source: hashicorp/tls } }\n${one("root")}` };
  expect(await find(workspace, "a", "pulumi")).toEqual({ rules: ["root inherited"], warnings: [] });
});

test("the folder in which exec was run serves only a module that has no file", async () => {
  const root = folderWith({ "run/spandrel.yaml": inherited("run"), "bare/x": "", "own/spandrel.yaml": one("own") });
  const search = { engine: "terraform", startDir: join(root, "run") };
  expect(await found(root, "bare", search)).toEqual({ rules: ["run inherited"], warnings: [] });
  expect(await found(root, "own", search)).toEqual({
    rules: ["own"],
    warnings: [expect.stringMatching(/^run.*not below/)],
  });
});

test("a file above that is included is not called hidden", async () => {
  const files = { "spandrel.yaml": one("root"), "a/spandrel.yaml": "include: ../spandrel.yaml" };
  expect(await find(files, "a", "terraform")).toEqual({ rules: ["root"], warnings: [] });
});

test.each(["Spandrel.yaml", "spandrel.yml", "SPANDREL.YML", ".spandrel.yaml", "spandrel.yaml.txt"])(
  "%s is refused, alone, beside spandrel.yaml, and as the policy above",
  async (name) => {
    for (const engine of ENGINES) {
      await expect(find({ [name]: one("a") }, ".", engine)).rejects.toThrow(/read from spandrel.yaml. Rename /);
      await expect(find({ [name]: inherited("a"), "a/spandrel.yaml": "" }, "a", engine)).rejects.toThrow(name);
    }
    if (name !== "Spandrel.yaml")
      await expect(find({ [name]: "", "spandrel.yaml": one("a") }, ".", "pulumi")).rejects.toThrow("Move what");
  },
);

test("a broken file above stops a run if it may be inherited, and is named if not", async () => {
  const under = (text) => find({ "spandrel.yaml": text, "a/spandrel.yaml": one("own") }, "a", "terraform");
  for (const text of ["inherited: true\nrules: [", "inherit: true", "inherited: yes", `inherited:\n${one("a")}`])
    await expect(under(text)).rejects.toThrow(/spandrel.yaml:\d/);
  expect(await under("rulez: []")).toMatchObject({ rules: ["own"], warnings: [expect.stringContaining("`rulez`")] });
});

test("an empty rule file is warned of, and one that lists only providers is not", async () => {
  const warnings = async (text) => (await find({ "spandrel.yaml": text, "a.yaml": "# soon" }, ".", "pulumi")).warnings;
  for (const text of ["", "rules:\n", "include: a.yaml", "providers: { a: { source: a/a } }\nrules: []"])
    expect(await warnings(text)).toEqual([expect.stringContaining("is empty")]);
  expect(await warnings("providers: { a: { source: a/a } }")).toEqual([]);
});

test("a child module's file is named", async () => {
  const modules = JSON.stringify({ Modules: [{ Key: "db", Dir: "../db" }] });
  const files = {
    "a/spandrel.yaml": one("own"),
    "a/.terraform/modules/modules.json": modules,
    "db/spandrel.yaml": one("db"),
  };
  expect(await find(files, "a", "terraform")).toEqual({
    rules: ["own"],
    warnings: [expect.stringMatching(/^db\/spandrel.yaml does not apply here: .*child module/)],
  });
});

test("a download folder outside the repository loses none of a Terragrunt unit's files", async () => {
  const root = folderWith({
    "repo/spandrel.yaml": inherited("root"),
    "repo/prod/spandrel.yaml": inherited("prod"),
    "repo/prod/shared.yaml": one("shared"),
    "repo/prod/db/spandrel.yaml": "include: ../shared.yaml",
    "repo/prod/db/terragrunt.hcl": "",
  });
  const copy = `cache/${createHash("sha1").update(join(root, "repo/prod/db")).digest("base64url")}/source`;
  cpSync(join(root, "repo/prod/db"), join(root, copy), { recursive: true });
  writeFileSync(join(root, copy, ".terragrunt-module-manifest"), "");
  expect(await found(root, copy, { engine: "terraform", startDir: join(root, "repo") })).toEqual({
    rules: ["shared", "prod inherited", "root inherited"],
    warnings: [],
  });
});

test.each(['"../../modules//db"', "local.source"])(
  "a file that was copied with the module holds (source = %s)",
  async (source) => {
    const root = folderWith({
      "spandrel.yaml": inherited("root"),
      "modules/spandrel.yaml": one("modules"),
      "modules/db/main.tf": "",
      "live/db/terragrunt.hcl": `terraform {\n source = ${source}\n}\n`,
    });
    const copy = `live/db/.terragrunt-cache/${createHash("sha1").update(join(root, "live/db")).digest("base64url")}/source`;
    cpSync(join(root, "modules"), join(root, copy), { recursive: true });
    expect(await found(root, `${copy}/db`, { engine: "terraform" })).toEqual({
      rules: ["modules", "root inherited"],
      warnings: [],
    });
  },
);

test("a link to a Terragrunt unit loses no inherited file, seen from its cache", async () => {
  const cache = "out/.terragrunt-cache/unit/source";
  const root = folderWith({ "repo/spandrel.yaml": inherited("root"), [`${cache}/main.tf`]: "" });
  symlinkSync(join(root, "out"), join(root, "repo/unit"), "junction");
  await expect(found(root, cache, { engine: "terraform", startDir: join(root, "repo/unit") })).rejects.toThrow(
    /is inherited, but .* a symbolic link/,
  );
});

test.each(ENGINES)("under %s a link loses no inherited file without a word", async (engine) => {
  const root = folderWith({
    "repo/spandrel.yaml": inherited("root"),
    "repo/in/x": "",
    "out/spandrel.yaml": one("own"),
  });
  symlinkSync(join(root, "repo/in"), join(root, "to-in"), "junction");
  symlinkSync(join(root, "out"), join(root, "repo/to-out"), "junction");
  expect((await found(root, "to-in", { engine })).rules).toEqual(["root inherited"]);
  await expect(found(root, "repo/to-out", { engine })).rejects.toThrow(/is inherited, but .* a symbolic link/);
  writeFileSync(join(root, "out/spandrel.yaml"), "include: ../repo/spandrel.yaml");
  expect(await found(root, "repo/to-out", { engine })).toMatchObject({ rules: ["root"], warnings: [] });
});

test("in a work tree of Terragrunt's, today's files replace the commit's, and a removed unit keeps its own", async () => {
  const tree = "tmp/terragrunt-worktree-main-1";
  const root = folderWith({
    "spandrel.yaml": inherited("outside"),
    "repo/.git/HEAD": "",
    "repo/spandrel.yaml": inherited("today"),
    [`${tree}/.git`]: "gitdir: ../../repo/.git/worktrees/main-1\n",
    [`${tree}/spandrel.yaml`]: inherited("outdated"),
    [`${tree}/db/spandrel.yaml`]: one("removed"),
  });
  for (const startDir of [join(root, "repo"), join(root, tree, "db")])
    expect(await found(root, `${tree}/db`, { engine: "terraform", startDir })).toEqual({
      rules: ["removed", "today inherited", "outside inherited"],
      warnings: [],
    });
});

test("a generated unit's file is read where it was written, so that its includes hold", async () => {
  const own = "include: ../policy.yaml";
  const files = {
    "units/policy.yaml": one("policy"),
    "units/db/spandrel.yaml": own,
    "live/terragrunt.stack.hcl": 'unit "db" {\n source = "../units/db"\n path = "main"\n}',
    "live/.terragrunt-stack/main/.terragrunt-stack-manifest": "",
    "live/.terragrunt-stack/main/spandrel.yaml": own,
  };
  expect((await find(files, "live/.terragrunt-stack/main", "terraform")).rules).toEqual(["policy"]);
});
