import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test } from "vitest";
import { satisfiesLockfile } from "../../scripts/tools/checkout.mjs";
import { installProviders, nextBatch } from "../../scripts/tools/conda.mjs";
import { downloadAll } from "../../scripts/tools/downloads.mjs";
import { downloadModules } from "../../scripts/tools/go.mjs";
import { mirrorPath } from "../../scripts/tools/locations.mjs";
import { downloadChecked } from "../../scripts/tools/micromamba.mjs";
import { PROFILES } from "../../scripts/tools/pins.mjs";
import { fingerprint, step } from "../../scripts/tools/step.mjs";
import { fixtureBinary, providerBinary, ROOT, scratchDir, toolPath } from "../support/tools.js";

function write(path, text = "") {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

describe("downloading micromamba", () => {
  const program = "#!/bin/sh\n";
  const checksum = createHash("sha256").update(program).digest("hex");

  async function release(files) {
    const server = createServer(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${server.address().port}/micromamba`;
  }

  test.each([checksum, `${checksum}  micromamba\n`])("keeps a program that matches %j", async (published) => {
    const target = join(scratchDir(), "bin", "micromamba");
    await downloadChecked(await release({ "/micromamba": program, "/micromamba.sha256": published }), target);

    expect(readFileSync(target, "utf8")).toBe(program);
    expect(statSync(target).mode & 0o100).toBe(0o100);
  });

  test.each([
    ["an altered program", { "/micromamba": "other", "/micromamba.sha256": checksum }, "does not match its checksum"],
    ["an empty checksum", { "/micromamba": program, "/micromamba.sha256": "" }, "does not match its checksum"],
    ["a missing checksum", { "/micromamba": program }, "(status 404). Put micromamba on PATH"],
  ])("writes nothing for %s", async (_, files, message) => {
    const folder = scratchDir();

    await expect(downloadChecked(await release(files), join(folder, "micromamba"))).rejects.toThrow(message);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe("a step", () => {
  /** A process whose step notes that it ran, says so, and then does `rest`. */
  function stepProcess(folder, rest) {
    const script = `
      import { appendFileSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      import { step } from ${JSON.stringify(pathToFileURL(join(ROOT, "scripts/tools/step.mjs")))};
      await step({ stamp: "./stamp", lock: "./lock", key: "1" }, async () => {
        appendFileSync("runs", "x");
        console.log("started");
        ${rest}
      });`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: folder });
    onTestFinished(() => void child.kill());
    return child;
  }

  test("that was killed is done again, once, by the runs that follow together", async () => {
    const folder = scratchDir();
    const killed = stepProcess(folder, "await setTimeout(60_000);");
    await once(killed.stdout, "data");
    killed.kill("SIGKILL");
    await once(killed, "exit");

    const exits = await Promise.all([1, 2, 3].map(() => once(stepProcess(folder, "await setTimeout(200);"), "exit")));

    expect(exits.map(([status]) => status)).toEqual([0, 0, 0]);
    expect(readFileSync(join(folder, "runs"), "utf8")).toBe("xx");
    expect(readdirSync(folder).sort()).toEqual(["runs", "stamp"]);
  });

  test("runs again for a new key, and a failure voids the old result", async () => {
    const folder = scratchDir();
    const ran = [];
    const at = (key) => ({ stamp: join(folder, "stamp"), lock: join(folder, "lock"), key });

    for (const key of ["a", "a", "b"]) await step(at(key), () => ran.push(key));
    await expect(step(at("c"), () => Promise.reject(new Error("disk full")))).rejects.toThrow("disk full");
    await step(at("b"), () => ran.push("b"));

    expect(ran).toEqual(["a", "b", "b"]);
  });
});

test("a fingerprint follows names and contents, not the checkout's place", () => {
  const of = (name, text) => {
    const root = scratchDir();
    write(join(root, "src", name), text);
    return fingerprint(root, ["src", "absent"]);
  };

  expect(of("a/b.go", "1")).toBe(of("a/b.go", "1"));
  expect(new Set([of("a/b.go", "1"), of("a/b.go", "2"), of("a/c.go", "1")]).size).toBe(3);
});

test("only the provider versions that the mirror lacks are installed, one of each provider at a time", () => {
  const mirror = scratchDir();
  write(mirrorPath(mirror, "hashicorp/tls", "3"));
  write(mirrorPath(mirror, "hashicorp/aws", "1"));

  expect(nextBatch(mirror, { "hashicorp/tls": ["3", "2", "1"], "hashicorp/aws": ["1"] })).toEqual([
    { source: "hashicorp/tls", version: "2", packageName: "terraform-provider-tls" },
  ]);
});

test("one run names every download that fails, and gets the others", async () => {
  const [mirror, module] = [scratchDir(), scratchDir()];
  const install = (batch) => {
    if (batch.some(({ version }) => version === "2")) throw new Error("refused");
    for (const { source, version } of batch) write(mirrorPath(mirror, source, version));
  };
  const providers = { "hashicorp/tls": ["2", "1"], "hashicorp/aws": ["3", "2"] };
  const names = ["example.test/a", "example.test/b"];
  const sum = `h1:${"A".repeat(43)}=`;
  write(join(module, "go.mod"), `module m\ngo 1.21\n${names.map((name) => `require ${name} v1.0.0\n`).join("")}`);
  write(join(module, "go.sum"), names.map((name) => `${name} v1.0.0 ${sum}\n${name} v1.0.0/go.mod ${sum}\n`).join(""));
  write(join(module, "m.go"), `package m\n${names.map((name) => `import _ "${name}"\n`).join("")}`);
  const env = { ...process.env, GOROOT: "", GOTOOLCHAIN: "local", GOPROXY: pathToFileURL(scratchDir()).href };

  const error = await downloadAll([
    () => installProviders(providers, { mirror, lock: join(mirror, "lock"), install }),
    () => downloadModules(["."], { cwd: module, env }),
  ]).catch((caught) => caught);

  expect(error.message.split("\n  ")).toEqual([
    "Nothing was built, since these could not be had:",
    "hashicorp/tls 2: refused",
    "hashicorp/aws 2: refused",
    ...names.map((name) => expect.stringContaining(`: ${name}@v1.0.0: `)),
  ]);
  expect(nextBatch(mirror, { "hashicorp/tls": ["1"], "hashicorp/aws": ["3"] })).toEqual([]);
});

test("node_modules is kept exactly while it satisfies the lockfile", () => {
  const root = scratchDir();
  const record = (file, packages) => write(join(root, file), JSON.stringify({ packages }));
  const lock = (version) =>
    record("package-lock.json", {
      "": {},
      "node_modules/a": { version },
      "node_modules/a-for-another-platform": { version, optional: true },
    });

  lock("1");
  expect(satisfiesLockfile(root)).toBe(false);
  record("node_modules/.package-lock.json", { "node_modules/a": { version: "1" } });
  expect(satisfiesLockfile(root)).toBe(false);
  mkdirSync(join(root, "node_modules/a"));
  expect(satisfiesLockfile(root)).toBe(true);
  lock("2");
  expect(satisfiesLockfile(root)).toBe(false);
});

test("everything that the demo and the lifecycle cases name is installed", () => {
  const cases = join(ROOT, "test/cases/lifecycle");
  const scenarios = readdirSync(cases).filter((file) => file.endsWith(".json"));
  const binaries = [
    ...["pulumi", "tofu", "terraform", "terragrunt", "go", "openssl", "python", "moto_server", "postgres"].map(
      toolPath,
    ),
    ...Object.entries(PROFILES.demo.providers).flatMap(([source, versions]) =>
      versions.map((version) => providerBinary(source.split("/")[1], version)),
    ),
    ...scenarios.flatMap((file) => {
      const { provider, steps } = JSON.parse(readFileSync(join(cases, file), "utf8"));
      return steps.map(({ version }) => providerBinary(provider, version));
    }),
  ];

  expect(binaries.filter((path) => !existsSync(path))).toEqual([]);
});

test("a missing tool says what to do", () => {
  expect(() => toolPath("absent")).toThrow("Run `npm test`");
  expect(() => fixtureBinary("absent")).toThrow("Run `npm test`");
  expect(() => providerBinary("tls", "0.0.1")).toThrow("tls 0.0.1 is not pinned");
});

test("set-up refuses an unknown profile", () => {
  const { status, stderr } = spawnSync(process.execPath, ["scripts/set-up.mjs", "tests"], { cwd: ROOT });

  expect([status, String(stderr)]).toEqual([2, "usage: node scripts/set-up.mjs test|unit|bench|demo\n"]);
});
