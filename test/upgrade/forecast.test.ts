import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, snapshot, spandrel } from "../support/cli.js";
import { startMoto } from "../support/moto.js";
import { FAILING, stackWith } from "../support/stack.js";
import { currentPulumi } from "../support/tools.js";
import { CERT, lockOf, mimicVersion, PROJECT } from "./parts.js";

async function exportOf(stack, ...flags) {
  const path = join(folderWith({}), "state.json");
  writeFileSync(path, (await stack.pulumi(["stack", "export", ...flags])).stdout);
  return path;
}

const projectFiles = (dir) =>
  ["spandrel.yaml", "spandrel.lock", "Pulumi.yaml"]
    .map((name) => readFileSync(join(dir, name), "utf8"))
    .concat(["sdks", ".spandrel"].map((name) => JSON.stringify(snapshot(join(dir, name)))));

/** The lines under a heading of the report. */
const under = (text, title) =>
  text
    .split("\n\n")
    .find((part) => part.startsWith(title))
    ?.split("\n")
    .slice(1) ?? [];

test("tls 4.1.0 → 4.2.0 would replace an unchanged certificate, as the next preview confirms", async () => {
  const stack = await stackWith({ providers: ["hashicorp/tls 4.1.0", "hashicorp/random 3.9.0"] });
  const program = ({ tls, random }) => {
    const { privateKeyPem } = new tls.PrivateKey("key", { algorithm: "ED25519" });
    const cert = new tls.SelfSignedCert("cert", { ...CERT, privateKeyPem, subjects: [{ commonName: "a.example" }] });
    new random.Pet("pet", { keepers: { cert: cert.certPem } });
  };
  await stack.up(program);
  const [clear, encrypted] = [await exportOf(stack, "--show-secrets"), await exportOf(stack)];
  const files = projectFiles(stack.dir);

  const { stdout, stderr } = await stack.spandrel("upgrade", "tls", "4.2.0", "--dry-run", "--state", clear);
  expect(under(stdout, "Would be replaced")).toEqual([
    "  cert (tls:index/selfSignedCert:SelfSignedCert): `maxPathLength` (max_path_length) would be set, which forces a replacement",
  ]);
  expect(under(stdout, "Cannot tell")).toEqual([
    "  pet (random:index/pet:Pet): `keepers` comes from cert, which would be replaced",
  ]);
  expect(stdout).toContain("1 resource would stay as it is.");
  expect(stdout + stderr).not.toContain("PRIVATE KEY");

  const blind = await stack.spandrel("upgrade", "tls", "4.2.0", "--dry-run", "--state", encrypted);
  expect(under(blind.stdout, "Cannot tell")).toHaveLength(2);
  expect(blind.stdout).toContain("pulumi stack export --show-secrets");
  expect(blind.stdout).not.toContain("would stay");
  expect(projectFiles(stack.dir)).toEqual(files);

  for (const [action, title] of [
    ["deny", "Would fail"],
    ["keep", "Would be updated"],
    ["forget", "Would be replaced"],
  ]) {
    const rule = `rules:\n  - {resource: tls_self_signed_cert, change: max_path_length, then: ${action}}\n`;
    writeFileSync(join(stack.dir, "spandrel.yaml"), files[0] + rule);
    const ruled = await stack.spandrel("upgrade", "tls", "4.2.0", "--dry-run", "--state", clear);
    expect(under(ruled.stdout, title)).toEqual([expect.stringMatching(/cert .*the rule at spandrel.yaml/)]);
  }
  writeFileSync(join(stack.dir, "spandrel.yaml"), files[0]);

  await stack.spandrel("upgrade", "tls", "4.2.0");
  expect((await stack.preview(program)).actions).toMatchObject({ key: "same", cert: "replace" });
});

test("a downgrade that stored state cannot survive is explained, and refused where the state shows it", async () => {
  const stack = await stackWith({ providers: ["hashicorp/random 3.9.0"] });
  await stack.up(({ random }) => {
    new random.Password("password", { length: 20 });
    new random.Bytes("bytes", { length: 4 });
    new random.Pet("pet", {});
  });
  const state = await exportOf(stack, "--show-secrets");
  const files = projectFiles(stack.dir);

  const refused = await spandrel(stack.dir, ["upgrade", "random", "3.1.0", "--state", state]);
  expect(refused.status).toBe(2);
  expect(refused.stderr).toContain("could not read the stored state of 2 resources, so nothing was written");
  expect(under(refused.stdout, "Could not be read").sort()).toEqual([
    "  bytes (random:index/bytes:Bytes): random 3.1.0 has no random_bytes",
    "  password (random:index/password:Password): its state has schema version 3, and random 3.1.0 reads only up to 0",
  ]);
  expect(projectFiles(stack.dir)).toEqual(files);

  const { stdout } = await stack.spandrel("upgrade", "random", "3.1.0");
  expect(under(stdout, "Stored state that would not survive").join()).toContain(
    "random_password: state schema version 3",
  );
  expect(stdout).toContain("never downgrade");
  expect(lockOf(stack.dir, "random").version).toBe("3.1.0");
});

test("a forecast tells failures from rewrites of the state, heeds the options that are stored, and applies nothing", async () => {
  const stack = await stackWith({});
  const rule = (maxItems) => ({ name: "rule", block: true, nesting: "list", maxItems, fields: [note] });
  const note = { name: "note", type: "string", optional: true };
  await stack.spandrel("add", "spandrel/mimic", "--path", mimicVersion(stack.dir, "1.0.0", [rule(0), note]));
  await stack.up(({ mimic, pulumi }) => {
    new mimic.Thing("fits", { rules: [{ note: "a" }] });
    new mimic.Thing("tooMany", { rules: [{ note: pulumi.secret("hush-hush") }, { note: "b" }] });
    for (const name of ["edited", "ignored", "replaced", "orphan"]) new mimic.Thing(name, { note: "a" });
  });
  const path = await exportOf(stack, "--show-secrets");
  const state = JSON.parse(readFileSync(path, "utf8"));
  const edit = (name, more) =>
    Object.assign(
      state.deployment.resources.find(({ urn }) => urn.endsWith(name)),
      more,
    );
  edit("edited", { inputs: { note: "b" } });
  edit("ignored", { inputs: { note: "b" }, ignoreChanges: ["note"] });
  edit("replaced", { inputs: { note: "b" }, replaceOnChanges: ["*"], protect: true });
  edit("orphan", { provider: "gone" });
  writeFileSync(path, JSON.stringify(state));
  stack.takeCalls();

  const next = mimicVersion(stack.dir, "2.0.0", [rule(1), note]);
  const { stdout } = await stack.spandrel("upgrade", "mimic", "--path", next, "--state", path);
  const lines = (title) => under(stdout, title).map((line) => line.replace(" (mimic:index/thing:Thing)", "").trim());
  expect(lines("Would fail")).toEqual(["tooMany: rules: takes at most 1 item, but has 2"]);
  expect(lines("Would be updated")).toEqual(["edited: `note` would change"]);
  expect(lines("Would be replaced")).toEqual([
    "replaced: `note` would change, and replaceOnChanges names it; it is protected, so the run would stop",
  ]);
  expect(lines("Cannot tell")).toEqual(["orphan: its provider is not in this export"]);
  expect(stdout).toContain("2 resources would stay as they are.\nFor 1 of these, one update");
  expect(new Set(stack.takeCalls().map(({ operation }) => operation))).toEqual(new Set(["plan"]));
});

test("planned values reach dependents, and `replaceOnChanges` meets a `deny` as in the preview", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"], binary: currentPulumi() });
  const program =
    (mark) =>
    ({ fixture }) => {
      const updated = new fixture.Thing("updated", { name: "updated", value: `value-${mark}` });
      const replaced = new fixture.Thing("replaced", { name: "replaced", zone: `zone-${mark}` });
      new fixture.Thing("byId", { name: "byId", zone: updated.id });
      new fixture.Thing("byValue", { name: "byValue", zone: updated.value });
      const child = new fixture.Thing("child", { name: "child", value: replaced.id });
      new fixture.Thing("grandchild", { name: "grandchild", zone: child.id });
      new fixture.Thing("hashed", { name: "hashed", value: updated.value.apply((text) => btoa(text)) });
    };
  const guarded = (mark) => (sdks) =>
    [
      program(mark)(sdks),
      new sdks.fixture.Thing("guarded", { name: "g", tags: { mark } }, { replaceOnChanges: ["tags"] }),
    ].length;
  await stack.up(guarded("a"));
  appendFileSync(join(stack.dir, "spandrel.yaml"), "rules: [{ resource: fixture_thing, change: tags, then: deny }]\n");
  // An edit of the stored inputs stands for a version that plans these changes by itself.
  const path = await exportOf(stack, "--show-secrets");
  const state = JSON.parse(readFileSync(path, "utf8"));
  const stored = (name) => state.deployment.resources.find(({ urn }) => urn.endsWith(`::${name}`));
  stored("updated").inputs.value = "value-b";
  stored("replaced").inputs.zone = "zone-b";
  stored("guarded").inputs.tags.mark = "b";
  writeFileSync(path, JSON.stringify(state));

  const { stdout } = await stack.spandrel("upgrade", "fixture", "--dry-run", "--state", path);
  const names = (title) =>
    under(stdout, title)
      .map((line) => line.trim().split(" ")[0])
      .sort();
  expect(names("Would be replaced")).toEqual(["byValue", "replaced"]);
  expect(names("Would be updated")).toEqual(["child", "updated"]);
  expect(names("Cannot tell")).toEqual(["hashed"]);
  expect(stdout).toContain("which forces a replacement (`zone` comes from updated, which would be updated)");
  expect(under(stdout, "Would fail")).toEqual([
    expect.stringMatching(/guarded .*the rule at spandrel.yaml:\d+ denies/),
  ]);

  expect((await stack.preview(guarded("b"), FAILING)).text).toMatch(/the rule at spandrel.yaml:\d+ denies/);
  expect((await stack.preview(program("b"))).actions).toMatchObject({
    updated: "update",
    replaced: "replace",
    byId: "same",
    byValue: "replace",
    child: "update",
    grandchild: "same",
  });
});

test("aws 5.100 → 6.46 is answered for every resource, first, and a refresh does what it says", async () => {
  const moto = await startMoto();
  const stack = await stackWith({ env: moto.env });
  writeFileSync(
    join(stack.dir, "spandrel.yaml"),
    "providers:\n  aws:\n    source: hashicorp/aws\n    version: 5.100.0\n    only: [aws_vpc*, aws_subnet, aws_sqs_*, aws_eip]\n",
  );
  await stack.spandrel("install");
  const program = ({ aws }) => {
    const options = { provider: new aws.Provider("moto", moto.settings) };
    const vpc = new aws.Vpc("vpc", { cidrBlock: "10.0.0.0/16" }, options);
    new aws.Subnet("subnet", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" }, options);
  };
  await stack.up(program);
  const path = await exportOf(stack, "--show-secrets");

  const { stdout } = await stack.spandrel("upgrade", "aws", "6.46.0", "--state", path);
  expect(stdout.split("\n\n")[1].split("\n")).toEqual([
    "Would be updated (2)",
    expect.stringMatching(/^ {2}vpc .*`region`.*; not after a refresh$/),
    expect.stringMatching(/^ {2}subnet .*`region`.*; not after a refresh$/),
  ]);
  expect(stdout).toContain("to types that the stack does not hold");
  expect(stdout).not.toMatch(/^ {2}\S+ +aws_eip/m);

  expect((await stack.preview(program)).actions).toEqual({ vpc: "update", subnet: "update" });
  expect((await stack.preview(program, { args: ["--refresh"] })).actions).toEqual({ vpc: "same", subnet: "same" });
});

test("`diff --state` compares only the types that a state holds", async () => {
  const token = "certs:index/certRequest:CertRequest";
  const dir = folderWith({
    "stack.json": JSON.stringify({ version: 3, deployment: { resources: [{ urn: "urn", type: token }] } }),
    "terraform.tfstate": `\ufeff${JSON.stringify({ resources: [{ mode: "managed", type: "tls_cert_request" }] })}`,
    "other.tfstate": JSON.stringify({ resources: [{ mode: "managed", type: "random_pet" }] }),
  });
  const compare = (name) =>
    spandrel(dir, ["diff", "hashicorp/tls@4.0.4", "hashicorp/tls@4.0.5", "--format=html", "--state", name]);
  for (const name of ["stack.json", "terraform.tfstate"]) {
    const { stdout } = await compare(name);
    expect(stdout).toContain(`the types in ${name} are compared`);
    expect(stdout).toContain("tls_cert_request");
    expect(stdout).not.toContain("tls_self_signed_cert");
  }
  expect(await compare("other.tfstate")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("holds no resource"),
  });
});

test("a file that is no stack export is refused without being quoted", async () => {
  const files = {
    "cut.json": '{"password": hunter2',
    "terraform.tfstate": '{"version": 4, "resources": []}',
    "newer.json": '{"version": 9, "deployment": {}}',
    "odd.json": '{"version": 3, "deployment": {"resources": [{"urn": 1}]}}',
  };
  const dir = folderWith({ ...PROJECT, ...files });
  const errors = [];
  for (const name of [...Object.keys(files), "missing.json"]) {
    const { status, stderr } = await spandrel(dir, ["upgrade", "tls", "--state", name]);
    errors.push(`${status} ${stderr.split("\n")[0]}`);
  }
  expect(errors).toEqual([
    "2 error: cut.json is not a stack export: it is not JSON, or is cut short.",
    "2 error: terraform.tfstate is not a stack export: its `deployment` is missing or malformed.",
    "2 error: newer.json has version 9; this Spandrel reads up to 4. Update Spandrel.",
    "2 error: odd.json is not a stack export: its `deployment.resources.0.urn` is missing or malformed.",
    expect.stringContaining("2 error: cannot read missing.json: ENOENT"),
  ]);
});
