import {
  appendFileSync,
  createWriteStream,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Writable } from "node:stream";
import { expect, test, vi } from "vitest";
import { smallRelease, writePackedMirror, zipOf } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { PLATFORM, scratchDir } from "../support/tools.js";

// A real disk cannot be filled in a test.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return { ...fs, createWriteStream: vi.fn(fs.createWriteStream) };
});

const release = await smallRelease("acme/widget", "1.0.0");
const CONTENT = `1.0.0 ${PLATFORM}`;
const setUp = () => newUser({ SPANDREL_MIRROR: writePackedMirror(scratchDir(), [release]) });

test("installs at the same time share one entry", async () => {
  const user = setUp();
  const results = await Promise.all(Array.from({ length: 8 }, () => user.get("acme/widget")));
  expect(new Set(results.map(({ binary }) => binary)).size).toBe(1);
  expect(readFileSync(results[0].binary, "utf8")).toBe(CONTENT);
  expect(readdirSync(join(user.cache, "staging"))).toEqual([]);
});

test.each([
  ["a changed binary", (binary) => appendFileSync(binary, "!")],
  ["a missing binary", (binary) => rmSync(binary)],
  ["an added file", (binary) => writeFileSync(`${binary}_2`, "a larger file than the real one", { mode: 0o755 })],
  ["a damaged receipt", (binary) => writeFileSync(join(dirname(binary), "../hashes.txt"), "zh:")],
])("an entry with %s is rebuilt", async (_, damage) => {
  const user = setUp();
  const locked = await user.get("acme/widget");
  damage(locked.binary);
  expect(await user.get("acme/widget", { locked })).toEqual(locked);
  expect(readFileSync(locked.binary, "utf8")).toBe(CONTENT);
  vi.stubEnv("SPANDREL_MIRROR", join(user.home, "gone"));
  expect(await user.get("acme/widget", { locked })).toEqual(locked);
});

test("two builds of one version never stand in for each other", async () => {
  const user = setUp();
  const first = await user.get("acme/widget");
  const rebuilt = { ...release, zips: { [PLATFORM]: await zipOf({ "terraform-provider-widget": "rebuilt" }) } };
  vi.stubEnv("SPANDREL_MIRROR", writePackedMirror(scratchDir(), [rebuilt]));
  const second = await user.get("acme/widget");
  expect([first, second].map(({ binary }) => readFileSync(binary, "utf8"))).toEqual([CONTENT, "rebuilt"]);
  for (const locked of [first, second]) expect(await user.get("acme/widget", { locked })).toEqual(locked);
});

test("what a killed install left is swept, and a running one's folder is not", async () => {
  const user = setUp();
  const staging = join(user.cache, "staging");
  for (const name of ["killed", "running"]) mkdirSync(join(staging, name, "entry"), { recursive: true });
  utimesSync(join(staging, "killed"), 1000, 1000);
  await user.get("acme/widget");
  expect(readdirSync(staging)).toEqual(["running"]);
});

test("a full disk and an unwritable cache are named, and leave nothing", async () => {
  const user = setUp();
  const full = Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", syscall: "write" });
  vi.mocked(createWriteStream).mockReturnValueOnce(new Writable({ write: (_chunk, _encoding, done) => done(full) }));
  expect(await user.refusal("acme/widget")).toContain(`no room left for the cache ${user.cache}`);
  expect(user.stored()).toEqual([]);

  const { binary } = await user.get("acme/widget");
  vi.stubEnv("SPANDREL_CACHE_DIR", join(binary, "cache"));
  expect(await user.refusal("acme/widget")).toMatch(/cannot write to the cache.*SPANDREL_CACHE_DIR/);
});
