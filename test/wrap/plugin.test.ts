import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { CheckResponseSchema } from "../../src/gen/pulumi_pb.js";
import { HandshakeSchema } from "../../src/gen/wrap_pb.js";
import { decode, encode } from "../../src/rpc/codec.js";
import { framed } from "../../src/rpc/http2-call.js";
import { isRunning } from "../support/processes.js";
import { TEST_ENV } from "../support/tools.js";
import { DEPOT, depotStack, putDepot, server } from "./depot.js";
import { PROJECT, projectWith, struct, UNKNOWN, urnOf } from "./engine.js";

async function wrapped(options = {}, args = "wrap depot") {
  const project = projectWith(options);
  expect((await project.spandrel(args)).status).toBe(0);
  return { ...project, started: () => project.calls().filter(({ method }) => method === "start") };
}

const gone = (pid) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), 20_000);

test("the plugin gets the engine's arguments and folder, and calls that Spandrel has never heard of", async () => {
  const project = await wrapped();
  const plugin = await project.launch();
  expect(project.started()).toMatchObject([{ cwd: project.dir, args: ["--logtostderr", "127.0.0.1:1"] }]);
  const echo = plugin.stream("Echo");
  const heard = [];
  echo.on("error", () => {}).on("data", (part) => heard.push(part));
  for (const word of ["one", "two"]) {
    echo.write(framed(Buffer.from(word)));
    await expect.poll(() => heard.at(-1), { timeout: 30_000 }).toEqual(framed(Buffer.from(word)));
  }
  await expect(plugin.raw("Unheard")).rejects.toMatchObject({ code: 12 });

  const exit = once(plugin.child, "exit");
  await expect(plugin.raw("Crash")).rejects.toMatchObject({ code: 14 });
  expect((await exit)[0]).toBe(7);
});

test.each(["SIGINT", "SIGKILL"])("the plugin does not outlive a wrapper that gets %s", async (signal) => {
  const project = await wrapped();
  const plugin = await project.launch();
  const [{ pid }] = project.started();
  expect(isRunning(pid)).toBe(true);
  plugin.child.kill(signal);
  await gone(pid);
  await gone(plugin.child.pid);
});

test("a handshake names the plugin's own folder, and reaches a plugin that starts late", async () => {
  const project = await wrapped({ versions: ["1.0.0", "2.0.0"], env: { DEPOT_HANDSHAKE: "1" } }, "wrap depot 2.0.0");
  const unheard = Buffer.from([0x98, 0x06, 1]);
  const greeting = Buffer.concat([encode(HandshakeSchema, { rootDirectory: "/ours" }), unheard]);
  const late = await project.launch();
  await expect(late.raw("Handshake", greeting)).rejects.toMatchObject({ code: 12 });
  expect(project.calls()).toEqual([]);
  expect(await late.configure({ version: "1.0.0" })).toMatchObject({ acceptSecrets: true, supportsPreview: true });
  expect(await (await project.launch("depot@2.0.0")).raw("Handshake", greeting)).toEqual(Buffer.from([8, 1]));

  const heard = project.calls().filter(({ method }) => method === "handshake");
  const folder = (version) => join(project.dir, `home/plugins/resource-depot-v${version}`);
  expect(heard.map(({ bytes }) => Buffer.from(bytes, "latin1"))).toEqual(
    ["1.0.0", "2.0.0"].map((version) =>
      Buffer.concat([encode(HandshakeSchema, { rootDirectory: folder(version) }), unheard]),
    ),
  );
});

test("the version is never guessed", async () => {
  const project = await wrapped({}, "wrap depot 1.0.0");
  const plugin = await project.launch();
  await expect(plugin.configure({ version: "0.9.0" })).rejects.toThrow("There is only 1.0.0");
  await expect(plugin.configure({ version: UNKNOWN })).rejects.toThrow("`version` is not known");
  const parameters = Buffer.from([0x12, 3, 0x0a, 1, 0x70]);
  await expect(plugin.raw("Parameterize", parameters)).rejects.toThrow("Run `spandrel wrap depot VERSION`");
  expect(project.calls().map(({ method }) => method)).toEqual(["start"]);

  const pinned = await project.launch("depot@1.0.0");
  await pinned.raw("Parameterize", parameters);
  await pinned.configure({ version: "7.0.0" });
  expect(project.calls().at(-1)).toMatchObject({ method: "configure", version: "1.0.0" });
});

test("only a refusal is held back, and a replacement that fails its check is not tried", async () => {
  const project = await wrapped();
  const plugin = await project.launch();
  await plugin.configure();
  const diff = (name, old, now) =>
    plugin.call("Diff", {
      urn: urnOf(name),
      olds: struct({ password: "a" }),
      oldInputs: struct(old),
      news: struct(now),
    });
  await expect(diff("down", { password: "a" }, { password: "b", note: "offline" })).rejects.toMatchObject({ code: 14 });
  await expect(diff("drifted", { password: "b" }, { password: "b" })).rejects.toThrow("cannot be changed");
  await plugin.call("Read", { urn: urnOf("refreshed"), inputs: struct({ password: "b" }) });
  await expect(diff("refreshed", { password: "a" }, { password: "b" })).rejects.toThrow("cannot be changed");

  const news = { password: "b", size: "retired" };
  await diff("db", { password: "a" }, news);
  const checked = decode(CheckResponseSchema, await plugin.call("Check", { urn: urnOf("db"), news: struct(news) }));
  expect(checked.failures).toMatchObject([{ reason: "no longer sold" }]);
  expect(project.calls().filter(({ method }) => method === "create")).toEqual([]);
});

test("a rule with a wrong name stops the run, and a plugin that cannot start says why", async () => {
  const project = await wrapped();
  const rule = (resource, change) =>
    writeFileSync(
      join(project.dir, "spandrel.yaml"),
      `rules: [{ resource: "${resource}", change: ${change}, then: deny }]`,
    );
  rule("depot:index:Server", "pass_word");
  await expect((await project.launch()).call("Check", { urn: urnOf("db") })).rejects.toThrow(
    "Did you mean `password`?",
  );
  for (const [resource, change, message] of [
    ["depot_sever", "password", "Did you mean `depot_server`?"],
    ["shed_server", "password", "no resource type of a wrapped plugin"],
    ["depot_server", "diskSize", "Terraform calls it `disk_size`"],
    ["depot_server", "address", "which only the provider sets"],
  ]) {
    rule(resource, change);
    await expect((await project.launch()).call("Check", { urn: urnOf("db") })).rejects.toThrow(message);
  }
  for (const [resource, size] of [
    ["depot_server", "disk_size"],
    ["depot:index:Server", "diskSize"],
  ]) {
    rule(resource, `zone, if: 'old.${size} == "2"'`);
    await expect((await project.launch()).call("Check", { urn: urnOf("db") })).rejects.toThrow("is a number");
  }
  writeFileSync(join(project.dir, "spandrel.yml"), "rules: []");
  await expect((await project.launch()).raw("GetPluginInfo")).rejects.toThrow("spandrel.yml");
  rmSync(join(project.dir, "spandrel.yml"));
  rule("depot:*", "password");
  writeFileSync(join(project.dir, "home/plugins/resource-depot-v1.0.0/pulumi-resource-depot"), "#!/bin/sh\nexit 3\n");
  await expect((await project.launch()).raw("GetPluginInfo")).rejects.toThrow(
    "exited with status 3 before it listened",
  );
});

test("an entry in Pulumi.yaml comes first, then PATH, then the installed plugins", async () => {
  const entry = "plugins:\n  providers:\n    - { name: depot, version: 5.0.0, path: ./own }\n";
  const project = await wrapped({
    versions: ["1.0.0", "2.0.0", "3.0.0-rc.1", "4.0.0"],
    files: { "Pulumi.yaml": PROJECT + entry },
  });
  putDepot(join(project.dir, "own"), "5.0.0");
  putDepot(join(project.dir, "bin"), "6.0.0");
  writeFileSync(join(project.dir, "home/plugins/resource-depot-v4.0.0.partial"), "");
  const PATH = `${join(project.dir, "bin")}:${TEST_ENV.PATH}`;
  const chosen = async (version, env = {}) => {
    await (await project.launch("depot", env)).configure(version && { version });
    return project.started().at(-1).version;
  };
  expect(await chosen("v5.0", { PATH })).toBe("5.0.0");
  expect(await chosen("1.0.0", { PATH })).toBe("6.0.0");
  expect(await chosen("1.0.0", { PATH, PULUMI_IGNORE_AMBIENT_PLUGINS: "true" })).toBe("1.0.0");
  writeFileSync(join(project.dir, "Pulumi.yaml"), PROJECT);
  expect(await chosen(undefined)).toBe("2.0.0");
});

test("a plugin with a PulumiPlugin.yaml and an entry of its own runs through its language host", async () => {
  const files = {
    "Pulumi.yaml": `${PROJECT}plugins:\n  providers:\n    - name: depot\n      path: ./source\n`,
    "source/PulumiPlugin.yaml": "runtime: python\n",
    "source/__main__.py": `import os, sys\nos.execv(${JSON.stringify(process.execPath)}, ["node", ${JSON.stringify(DEPOT)}] + sys.argv[1:])\n`,
  };
  const stack = await depotStack({ versions: [], files, env: { DEPOT_VERSION: "1.0.0" } });
  await stack.spandrel("wrap", "depot");
  await stack.up(() => void server("db", { password: "a" }));
  stack.takeCalls();
  const replaced = await stack.up(() => void server("db", { password: "b" }, { replaceOnChanges: ["password"] }));
  expect(replaced.actions).toEqual({ db: "replace" });
  await gone(stack.takeCalls()[0].pid);
});
