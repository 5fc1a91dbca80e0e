// Where Pulumi could get past a front, or a front could get in a harmless run's way.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gated } from "../support/gate.js";
import { FAILING, pulumi, stackWith } from "../support/stack.js";
import { currentPulumi, pulumiProgram, toolPath } from "../support/tools.js";
import { depotStack, putDepot, server } from "../wrap/depot.js";

const UP = ["up", "--yes"];
const DESTROY = ["destroy", "--yes"];
const isUpdate = () => !pulumi.runtime.isDryRun();

test("a `forget` denies for the version whose path Pulumi.yaml gives, though another version has a front", async () => {
  const stack = await depotStack({ versions: ["2.0.0"] });
  putDepot(join(stack.dir, "local"), "1.0.0");
  const entry = "plugins:\n  providers:\n    - { name: depot, version: 1.0.0, path: ./local }\n";
  appendFileSync(join(stack.dir, "Pulumi.yaml"), entry);
  await stack.up(() => [server("vault", {}), server("web", {}, { version: "2.0.0" })].length);
  stack.rules("  - { address: vault, then: forget }\n  - { address: web, change: note, then: keep }");
  stack.writes();

  const ran = await gated(stack, DESTROY);
  expect([stack.writes(), ran.stderr], ran.text).toEqual([[], expect.stringContaining("Denied: 1 delete")]);
});

test("a `forget` denies where a version manager puts the plugin before its front, and holds where it does not", async () => {
  const stack = await depotStack();
  await stack.up(() => void server("vault", {}));
  stack.rules("  - { address: vault, then: forget }");
  stack.writes();
  const binary = join(stack.dir, "pulumi");
  const destroyWith = (folder) => {
    writeFileSync(binary, `#!/bin/sh\nPATH='${folder}':$PATH exec '${toolPath("pulumi")}' "$@"\n`, { mode: 0o755 });
    return gated(stack, DESTROY, undefined, { binary });
  };

  const passedBy = await destroyWith(join(stack.dir, "home/plugins/resource-depot-v1.0.0"));
  expect([stack.writes(), passedBy.stderr]).toEqual([[], expect.stringContaining("Denied: 1 delete")]);
  const reached = await destroyWith(join(stack.dir, "empty"));
  expect([reached.status, stack.writes(), stack.resources()], reached.text).toEqual([0, [], {}]);
});

test("a delete that only the update has is refused if a guarded object would go with it at second hand", async () => {
  const stack = await depotStack();
  const program = () =>
    void server("key", {}, { deletedWith: server("vault", {}, { deletedWith: server("group", {}) }) });
  await stack.up(program);
  stack.rules("  - { address: key, then: deny }");
  stack.writes();

  const ran = await gated(stack, UP, () => isUpdate() || program());
  expect([stack.writes(), ran.text]).toEqual([[], expect.stringContaining("::key would go with it")]);
});

test("a forbidden create inside `apply` is refused, and one that only a whole preview could decide is not", async () => {
  const yaml = `rules:
  - { resource: [depot_server, fixture_thing], address: "open-*", create: true, then: forbid }
  - { resource: depot_server, create: true, if: '!(new.zone in created.depot_server.zone)', then: forbid }`;
  const stack = await depotStack({ providers: ["spandrel/fixture"], yaml });
  const inApply = (parent, declare) => (sdks) => void server(parent, { zone: "a" }).id.apply(() => void declare(sdks));

  const published = await gated(
    stack,
    UP,
    inApply("first", () => server("closed", { zone: "a" }).id.apply(() => void server("open-server", {}))),
  );
  expect(stack.writes(), published.text).toEqual(["create first", "create closed"]);
  expect(published.stderr).toMatch(/Denied: 1 create.*--allow-change.*::open-server/s);

  const bridged = await gated(
    stack,
    UP,
    inApply("second", ({ fixture }) => new fixture.Thing("open-thing", { name: "thing" })),
  );
  expect(bridged.stderr, bridged.text).toMatch(/Denied: 1 create.*::open-thing/s);
  expect(stack.resources()).not.toHaveProperty("open-thing");
});

test("on a fresh machine, a front downloads the plugin from the server that the state has", async () => {
  const stack = await depotStack();
  const installed = join(stack.dir, "home/plugins/resource-depot-v1.0.0");
  const archive = execFileSync("tar", ["-cz", "pulumi-resource-depot"], { cwd: installed });
  const releases = createServer((_, response) => response.end(archive));
  await once(releases.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void releases.close());
  const own = `http://127.0.0.1:${releases.address().port}`;
  await stack.up(() => void server("web", {}, { pluginDownloadURL: own }));
  stack.rules("  - { resource: depot_server, change: note, then: keep }");
  rmSync(installed, { recursive: true });
  stack.writes();

  const env = {
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "false",
    // Pulumi's own servers stay out of reach.
    HTTPS_PROXY: own,
  };
  const ran = await gated(stack, DESTROY, undefined, { env });
  expect([ran.status, stack.writes()], ran.text).toEqual([0, ["delete web"]]);
});

test("the exception for an object whose ID repeats a secret has no condition on that ID", async () => {
  const stack = await stackWith({ providers: ["spandrel/fixture"] });
  await stack.up(({ fixture }) => void new fixture.Thing("db", { name: pulumi.secret("hunter22") }));
  const file = join(stack.dir, "spandrel.yaml");
  writeFileSync(file, `${readFileSync(file, "utf8")}\nfinal: true\nrules: [{ address: db, then: deny }]\n`);

  const { text } = await stack.destroy(FAILING);
  expect(text).toContain("is final");
  expect(text).not.toMatch(/old\.id|hunter22/);
});

test("a YAML program gets the schema of the version that it names, which Pulumi caches for later runs", async () => {
  const binary = currentPulumi();
  const project = `name: story
runtime: yaml
resources:
  web: { type: "depot:index:Server", options: { version: 1.0.0 } }
`;
  const stack = await depotStack({ binary, versions: ["1.0.0", "2.0.0"], files: { "Pulumi.yaml": project } });
  stack.env.PATH = [dirname(pulumiProgram("hosts", "pulumi-language-yaml")), stack.env.PATH].join(delimiter);
  await stack.up();
  rmSync(join(stack.dir, "home/schemas"), { recursive: true });
  stack.rules("  - { resource: depot_server, change: note, then: keep }");
  stack.takeCalls();

  const ran = await gated(stack, ["preview"], undefined, { binary });
  const asked = stack.takeCalls().flatMap(({ method, version }) => (method === "getSchema" ? version : []));
  expect([ran.status, asked], ran.text).toEqual([0, ["1.0.0"]]);
});
