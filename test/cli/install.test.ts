import { appendFileSync, copyFileSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { loadInstalled } from "../../src/project/install/installed.js";
import { folderWith, snapshot, spandrel } from "../support/cli.js";
import { providerBinary, TEST_ENV } from "../support/tools.js";

vi.stubEnv("SPANDREL_CACHE_DIR", TEST_ENV.SPANDREL_CACHE_DIR);

const PULUMI = "# Ours.\nname: shop\n\nruntime:   nodejs # for now\n";
const text = (dir: string, file: string) => readFileSync(join(dir, file), "utf8");
const change = (dir: string, file: string, from: string | RegExp, to: string) =>
  writeFileSync(join(dir, file), text(dir, file).replace(from, to));

async function succeeds(dir: string, ...args: string[]) {
  const ran = await spandrel(dir, args);
  expect(ran.status, ran.stderr).toBe(0);
  return ran;
}

async function refused(dir: string, args: string[], message: string, env = {}) {
  const before = snapshot(dir);
  expect(await spandrel(dir, args, env)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(snapshot(dir)).toEqual(before);
}

test("a provider is added, moved between versions, cloned and removed", async () => {
  const rules = "# Why.\nrules: [{resource: a,   change: b, then: keep}]\n";
  const dir = folderWith({ "Pulumi.yml": PULUMI, "spandrel.yaml": rules, "src/index.ts": "" });

  const added = await succeeds(join(dir, "src"), "add", "hashicorp/tls", "--only", "tls_*_cert");
  expect(added.stdout).toBe("Installed tls 4.3.0 (hashicorp/tls)\n");
  expect(added.stderr).toContain("npm install ./sdks/tls");
  expect(text(dir, "spandrel.yaml")).toBe(
    `${rules}providers:\n  tls:\n    source: hashicorp/tls\n    version: 4.3.0\n    only:\n      - tls_*_cert\n`,
  );
  expect(text(dir, "Pulumi.yml")).toBe(
    `${PULUMI}plugins:\n  providers:\n    - name: tls\n      path: ./.spandrel/plugins/tls\n`,
  );
  expect(JSON.parse(text(dir, "sdks/tls/package.json")).name).toBe("@pulumi/tls");

  expect((await succeeds(dir, "add", "hashicorp/tls", "4.0.4")).stdout).toContain("4.0.4 (hashicorp/tls, was 4.3.0)");
  expect(await loadInstalled(dir, "tls")).toMatchObject({
    version: "4.0.4",
    binary: providerBinary("tls", "4.0.4"),
    only: ["tls_*_cert"],
  });
  const schema = await spandrel(dir, ["schema", "tls"], { SPANDREL_MIRROR: folderWith({}) });
  expect(Object.keys(JSON.parse(schema.stdout).resources)).toEqual([
    "tls:index/locallySignedCert:LocallySignedCert",
    "tls:index/selfSignedCert:SelfSignedCert",
  ]);

  // A wider constraint leaves the locked version in force.
  change(dir, "spandrel.yaml", "4.0.4", "~> 4.0");
  await expect(loadInstalled(dir, "tls")).rejects.toThrow("Run `spandrel install`");
  const written = () =>
    ["spandrel.lock", "Pulumi.yml", "sdks/tls/package.json"].map((f) => statSync(join(dir, f)).mtimeMs);
  const times = written();
  expect((await succeeds(dir, "install")).stdout).toContain("tls 4.0.4");
  expect(written()).toEqual(times);

  const clone = folderWith(
    Object.fromEntries(["Pulumi.yml", "spandrel.yaml", "spandrel.lock"].map((f) => [f, text(dir, f)])),
  );
  await expect(loadInstalled(clone, "tls")).rejects.toThrow("tls is not installed on this machine");
  expect((await succeeds(clone, "schema", "tls")).stdout).toBe(schema.stdout);
  await succeeds(clone, "install", "--frozen");
  expect(snapshot(dir)).toMatchObject(snapshot(clone));

  await refused(dir, ["remove", "tsl"], "Did you mean `tls`?");
  await succeeds(dir, "remove", "tls");
  expect([text(dir, "Pulumi.yml"), text(dir, "spandrel.yaml")]).toEqual([PULUMI, rules]);
  expect(Object.keys(snapshot(dir)).filter((path) => path.includes("tls"))).toEqual([]);
});

test("the lock decides what is installed, and install clears away only its own", async () => {
  const pulumi = `${PULUMI}plugins:\n  providers:\n    - {name: mine, path: ../bin}\n`;
  const dir = folderWith({ "Pulumi.yaml": pulumi, "sdks/theirs/index.js": "" });
  await succeeds(dir, "add", "hashicorp/tls", "4.0.4");
  await refused(dir, ["add", "hashicorp/random", "--name", "theirs"], "Spandrel did not write it");
  await refused(dir, ["add", "hashicorp/random", "--name", "mine"], "Pulumi.yaml:7: another plugin is already");
  await refused(dir, ["add", "hashicorp/random", "--name", "tls"], "`tls` already names hashicorp/tls");

  const lock = text(dir, "spandrel.lock");
  change(dir, "spandrel.lock", /h1:.*/, `h1:${"A".repeat(43)}=`);
  await refused(dir, ["install"], "does not match");
  await refused(dir, ["add", "hashicorp/tls", "~> 4.0.0, < 4.0.5"], "does not match");
  change(dir, "spandrel.lock", "format: 1", "format: 3\nnew: [");
  await refused(dir, ["install"], "from a newer Spandrel");
  writeFileSync(join(dir, "spandrel.lock"), lock);

  change(dir, "spandrel.yaml", "4.0.4", "4.3.0");
  await refused(dir, ["install", "--frozen"], "tls is locked at 4.0.4, which does not match `4.3.0`");
  expect((await succeeds(dir, "install")).stdout).toContain("tls 4.3.0");

  rmSync(join(dir, "spandrel.yaml"));
  await refused(dir, ["install"], "there is no spandrel.yaml");
  writeFileSync(join(dir, "spandrel.yaml"), "providers:\n");
  await refused(dir, ["install", "--frozen"], "tls is locked, but is not in spandrel.yaml");
  expect((await succeeds(dir, "install")).stdout).toBe("Removed tls\n");
  expect(text(dir, "Pulumi.yaml")).toBe(pulumi);
  expect(["sdks/tls", "sdks/theirs/index.js"].map((path) => existsSync(join(dir, path)))).toEqual([false, true]);
});

test("a rebuilt binary is refused until it is added again", async () => {
  const dir = folderWith({ "Pulumi.yaml": PULUMI });
  const binary = join(dir, "my build_v1.2.3_x5");
  copyFileSync(providerBinary("random"), binary);
  await succeeds(dir, "add", "acme/dice", "--path", binary);
  expect(text(dir, "spandrel.yaml")).toContain("version: 1.2.3\n    path: my build_v1.2.3_x5\n");

  appendFileSync(binary, "rebuilt");
  const advice = '`spandrel add acme/dice 1.2.3 --name dice --path "my build_v1.2.3_x5"`';
  await expect(loadInstalled(dir, "dice")).rejects.toThrow(advice);
  expect(await spandrel(dir, ["install"])).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
  await succeeds(dir, "add", "acme/dice", "--path", binary);
  expect(await loadInstalled(dir, "dice")).toMatchObject({ binary, version: "1.2.3" });

  rmSync(binary);
  await expect(loadInstalled(dir, "dice")).rejects.toThrow("the binary of dice is missing");
  await succeeds(dir, "remove", "dice");
});

test("an add that cannot work says why and changes nothing", async () => {
  const dir = folderWith({ "Pulumi.yaml": PULUMI });
  writeFileSync(join(dir, "windows"), "MZ", { mode: 0o755 });
  writeFileSync(join(dir, "quits"), "#!/bin/sh\nprintf 'no licence\\033[2J\\n' >&2\nexit 3\n", { mode: 0o755 });
  writeFileSync(join(dir, "hangs"), "#!/bin/sh\nexec sleep 600\n", { mode: 0o755 });
  writeFileSync(join(dir, "chats"), "#!/bin/sh\necho hello\nexec sleep 600\n", { mode: 0o755 });
  const mirror = folderWith({ "registry.opentofu.org/acme/x/1.0.0/plan9_arm/terraform-provider-x": "" });

  await refused(dir, ["add", "acme/x", "--path", "missing"], "there is no such file");
  await refused(dir, ["add", "acme/x", "--path", "windows"], "built for another platform (Windows)");
  await refused(dir, ["add", "acme/x"], "It has builds for: plan9_arm", { SPANDREL_MIRROR: mirror });
  await refused(dir, ["add", "acme/x", "--path", "quits"], "no licence");
  await refused(dir, ["add", "acme/x", "--path", "hangs"], "did not answer within", { SPANDREL_START_TIMEOUT: "0.5" });
  await refused(dir, ["add", "acme/x", "--path", "chats"], "it is not a Terraform provider");
  await refused(dir, ["add", "acme/x", "~> 1", "--path", "quits"], "needs one exact version");
  await refused(dir, ["add", "hashicorp/randon"], "Did you mean `hashicorp/random`?");
  await refused(dir, ["add", "hashicorp/tls", "--name", "../x"], "cannot name a provider");
  await refused(dir, ["add", "hashicorp/tls", "--only", "private_key"], "Did you mean `tls_private_key`?");
  writeFileSync(join(dir, "package.json"), '{ "dependencies": { "@pulumi/random": "^4.18.0" } }');
  await refused(dir, ["add", "hashicorp/random"], "spandrel wrap random");
  await refused(folderWith({}), ["add", "hashicorp/tls"], "there is no Pulumi.yaml");
});

test("doctor names each fault, and install mends them", async () => {
  const dir = folderWith({ "Pulumi.yaml": PULUMI });
  await succeeds(dir, "add", "hashicorp/random");
  writeFileSync(join(dir, "Pulumi.yaml"), PULUMI);
  rmSync(join(dir, ".spandrel/plugins/random/pulumi-resource-random"));
  appendFileSync(join(dir, "sdks/random/package.json"), "edited");
  appendFileSync(join(dir, "spandrel.yaml"), "include: lost.yaml\n");

  const { status, stdout } = await spandrel(dir, ["doctor"]);
  expect(status).toBe(1);
  expect(stdout.split("\n").filter((line) => line.startsWith("problem"))).toEqual([
    expect.stringContaining("Pulumi.yaml does not list random"),
    expect.stringContaining("the launcher of random"),
    expect.stringContaining("sdks/random is missing, edited or out of date"),
    expect.stringContaining("spandrel.yaml:5: cannot include `lost.yaml`"),
  ]);
  writeFileSync(join(dir, "lost.yaml"), "");
  await succeeds(dir, "install");
  expect((await succeeds(dir, "doctor")).stdout).toContain("warning @pulumi/random is not in node_modules");
});

test("beside a Terraform configuration, doctor looks at the engine and the rules", async () => {
  const rule = "rules:\n  - {resource: a, change: b, then: keep, if: 'new.b =='}\n";
  const { status, stdout } = await spandrel(folderWith({ "main.tf": "", "spandrel.yaml": rule }), ["doctor"]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^ok +tofu \d.*^problem spandrel.yaml:2: the condition/ms);
});
