// Each way in which a provider's version can change, through the built command.
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { folderWith, snapshot, spandrel } from "../support/cli.js";
import { MIRROR, providerBinary } from "../support/tools.js";
import { tofuDump } from "./oracle.js";
import { addShapes, editConfig, lockOf, PROJECT } from "./parts.js";

const BOTH = { subject: "single", subjects: "many" };
const textOf = (dir, name) => readFileSync(join(dir, name), "utf8");

async function succeed(dir, line, env = {}) {
  const ran = await spandrel(dir, line.split(" "), env);
  expect(ran).toMatchObject({ status: 0 });
  return ran;
}

async function projectAt(version, env = {}) {
  const dir = folderWith(PROJECT);
  await succeed(dir, `add hashicorp/tls ${version}`, env);
  return dir;
}

const cloneOf = (dir) =>
  folderWith(
    Object.fromEntries(["Pulumi.yaml", "spandrel.yaml", "spandrel.lock"].map((name) => [name, textOf(dir, name)])),
  );

test("upgrade, add and install write the same lock, from which a fresh clone gets the same SDK", async () => {
  const upgraded = await projectAt("4.0.4");
  const [added, edited] = [cloneOf(upgraded), cloneOf(upgraded)];
  await succeed(upgraded, "upgrade tls 4.0.5");
  await succeed(added, "add hashicorp/tls 4.0.5");
  editConfig(edited, "4.0.4", "4.0.5");
  await succeed(edited, "install");
  const clone = cloneOf(upgraded);
  await succeed(clone, "install --frozen", { SPANDREL_CACHE_DIR: folderWith({}) });

  expect(textOf(upgraded, "spandrel.lock")).toContain(
    "      tls_cert_request.subject:\n        subject: single\n        subjects: many\n",
  );
  for (const dir of [added, edited, clone]) {
    expect(textOf(dir, "spandrel.lock")).toBe(textOf(upgraded, "spandrel.lock"));
    expect(snapshot(join(dir, "sdks"))).toEqual(snapshot(join(upgraded, "sdks")));
  }
  await succeed(clone, "upgrade tls");
  expect(lockOf(clone, "tls")).toMatchObject({ version: "4.3.0", names: lockOf(upgraded, "tls").names });
  expect(textOf(clone, "spandrel.yaml")).toContain("version: 4.3.0");
});

test("tls goes from many to one and back, and says what to edit", async () => {
  const dir = await projectAt("3.1.0");
  const { stdout } = await succeed(dir, "upgrade tls 4.0.4");
  expect(stdout).toMatch(/^To edit.*\n(.+\n)* {2}now-read-only +tls_cert_request.key_algorithm/m);
  expect(stdout).toContain("`subjects` still works; it is deprecated in favour of `subject`");
  expect(stdout).toContain("tls_cert_request.subject: only if it is given several items");
  await succeed(dir, "upgrade tls 4.0.5");
  const { resources } = JSON.parse((await succeed(dir, "schema tls")).stdout);
  const { subject, subjects } = resources["tls:index/certRequest:CertRequest"].inputProperties;
  expect([subject.deprecationMessage, subjects.deprecationMessage]).toEqual([
    expect.stringContaining("Use `subjects`"),
    undefined,
  ]);
});

test("a constraint stays in force, and stays in the file while it holds", async () => {
  const dir = await projectAt("4.0.4");
  editConfig(dir, "4.0.4", '"~> 4.0.0" # pinned');
  const config = textOf(dir, "spandrel.yaml");
  await succeed(dir, "upgrade tls");
  expect([lockOf(dir, "tls").version, textOf(dir, "spandrel.yaml")]).toEqual(["4.0.5", config]);
  expect((await succeed(dir, "upgrade tls")).stdout).toContain("tls is already at 4.0.5");
  await succeed(dir, "upgrade tls 4.1.0");
  expect(textOf(dir, "spandrel.yaml")).toMatch(/version: "?4.1.0"? # pinned/);
  editConfig(dir, "4.1.0", "4.2.0");
  await succeed(dir, "upgrade tls");
  expect(lockOf(dir, "tls").version).toBe("4.2.0");
});

test("a dry run and a failure write nothing", async () => {
  const dir = await projectAt("4.0.4");
  const before = snapshot(dir);
  expect((await succeed(dir, "upgrade tls 4.0.5 --dry-run")).stdout).toContain("Kept working (3)");
  expect(await spandrel(dir, ["upgrade", "tls", "9.9.9"])).toMatchObject({ status: 2 });
  expect((await spandrel(dir, ["upgrade", "tsl"])).stderr).toContain("Did you mean `tls`?");
  expect(snapshot(dir)).toEqual(before);
});

test.each([
  ["tls_cert_request.subjects", "tls_cert_request has no `subjects`. Did you mean `subject`?"],
  ["tls_certificate.certificates", "For the data source, write `data.tls_certificate`."],
  ["provider.proxy.url", "`url` is not a block, an object, a list or a set."],
])("`shapes` refuses %s", async (key, advice) => {
  const dir = folderWith({ ...PROJECT, "spandrel.yaml": "providers:\n  tls:\n    source: hashicorp/tls\n" });
  addShapes(dir, { [key]: "both" });
  const { status, stderr } = await spandrel(dir, ["install"]);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(advice) });
  expect(stderr).toContain("spandrel.yaml:4:");
});

test("names are kept, or nothing is written, when the old version has left the mirror", async () => {
  const mirror = folderWith({});
  const [old] = ["4.0.4", "4.0.5"].map((version) => {
    const folder = dirname(providerBinary("tls", version));
    const link = join(mirror, relative(MIRROR, folder));
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(folder, link);
    return dirname(link);
  });
  const env = { SPANDREL_MIRROR: mirror };
  const dir = await projectAt("4.0.4", env);
  const clone = cloneOf(dir);
  rmSync(old, { recursive: true });

  await succeed(dir, "upgrade tls 4.0.5", env);
  expect(lockOf(dir, "tls").names["tls_cert_request.subject"]).toEqual(BOTH);

  const before = snapshot(clone);
  const refused = await spandrel(clone, ["add", "hashicorp/tls", "4.0.5"], env);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("needs the schema of tls 4.0.4") });
  expect(snapshot(clone)).toEqual(before);
  await succeed(clone, `upgrade tls 4.0.5 --from ${await tofuDump("tls", "4.0.4")}`, env);
  expect(lockOf(clone, "tls")).toEqual(lockOf(dir, "tls"));
});

test("a local binary that is rebuilt in place keeps its names", async () => {
  const dir = folderWith(PROJECT);
  const build = (version) => copyFileSync(providerBinary("tls", version), join(dir, "terraform-provider-tls"));
  build("4.0.4");
  await succeed(dir, "add hashicorp/tls --path terraform-provider-tls");
  build("4.0.5");
  await succeed(dir, "add hashicorp/tls --path terraform-provider-tls");
  expect(lockOf(dir, "tls").names["tls_cert_request.subject"]).toEqual(BOTH);
});

test("a lock that gives two properties one name is refused", async () => {
  const dir = await projectAt("4.0.4");
  const names =
    "    names:\n      tls_cert_request.subject: {same: single}\n      tls_cert_request.uris: {same: many}\n";
  writeFileSync(join(dir, "spandrel.lock"), textOf(dir, "spandrel.lock") + names);
  const { status, stderr } = await spandrel(dir, ["install"]);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(/spandrel.lock:\d+: .*`same`/) });
});

test("an upgrade does not keep the next command waiting", async () => {
  const dir = await projectAt("4.0.4");
  await succeed(dir, "upgrade tls 4.0.5");
  expect((await succeed(dir, "install")).stderr).not.toContain("Waiting");
});
