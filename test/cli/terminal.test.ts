import { expect, onTestFinished, test, vi } from "vitest";
import { showProgress } from "../../src/cli/progress.js";
import { neutral } from "../../src/text/neutral.js";
import { folderWith, run, spandrel } from "../support/cli.js";
import { CLI } from "../support/tools.js";

test("help has examples, and a near miss gets a suggestion and status 2", async () => {
  const dir = folderWith({});
  const listed = (await spandrel(dir, ["--help"])).stdout.match(/(?<=^ {2})(?!help|spandrel)[a-z]+/gm);
  expect(listed).toEqual(expect.arrayContaining(["add", "install", "remove", "schema", "doctor"]));
  for (const command of [...listed, "rules check"]) {
    const { status, stdout } = await spandrel(dir, ["help", ...command.split(" ")]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(`^Usage: spandrel ${command} [^]*\nExamples:\n  \\S`)]);
  }
  for (const args of [["instal"], ["help", "instal"]]) {
    expect(await spandrel(dir, args)).toMatchObject({ status: 2, stderr: expect.stringContaining("mean install?") });
  }
  expect((await spandrel(dir, ["install", "--frozn"])).stderr).toContain("mean --frozen?");
});

test("colour is off in a pipe and under NO_COLOR", async () => {
  const stderr = async (env: NodeJS.ProcessEnv) => (await spandrel(folderWith({}), ["install"], env)).stderr;
  expect(await stderr({})).toMatch(/^error: /);
  expect(await stderr({ FORCE_COLOR: "1", NO_COLOR: "" })).toContain("\x1b[31merror:");
  expect(await stderr({ FORCE_COLOR: "1", NO_COLOR: "1" })).not.toContain("\x1b");
});

test("control characters are shown, not obeyed, and JSON keeps its meaning", () => {
  expect(neutral("a\x1b[2J\rb\u202e\tc\r\n")).toBe("a\\u001b[2J\\u000db\\u202e\tc\n");
  const value = { text: "\x9b\x7f\\\u202e\r\n" };
  expect(JSON.parse(neutral(JSON.stringify(value)))).toEqual(value);
});

test("a large result arrives whole through a slow pipe, and a reader may leave early", async () => {
  const config = "providers:\n  ad:\n    source: hashicorp/azuread\n";
  const dir = folderWith({ "Pulumi.yaml": "name: p\nruntime: nodejs\n", "spandrel.yaml": config });
  const piped = (reader: string) =>
    run(dir, "bash", ["-o", "pipefail", "-c", `"$0" "$1" schema ad | ${reader}`, process.execPath, CLI]);

  const { stdout } = await piped("{ dd bs=1 count=1 2>/dev/null; sleep 0.2; cat; }");
  expect(stdout.length).toBeGreaterThan(2 ** 18);
  expect(JSON.parse(stdout).name).toBe("ad");
  expect(await piped("head -c 1")).toEqual({ status: 0, stdout: "{", stderr: "" });
});

test.each([
  [true, /\[=* *-+\] 0% 0\.0\/2\.0 MB tls.*Downloaded tls \(2\.0 MB\)\n$/s],
  [false, /^Downloading tls \(2\.0 MB\)\nDownloaded tls \(2\.0 MB\)\n$/],
])("a download where isTTY is %s", (isTTY, shown) => {
  const written: string[] = [];
  const stream = { isTTY, columns: 80, write: (text: string) => written.push(text) };
  const stderr = vi.spyOn(process, "stderr", "get").mockReturnValue(stream);
  vi.stubEnv("TERM", "xterm");
  onTestFinished(() => stderr.mockRestore());

  const report = showProgress();
  report({ kind: "download-start", label: "tls", total: 2e6 });
  report({ kind: "download-bytes", label: "tls", received: 1e6, total: 2e6 });
  report({ kind: "download-end", label: "tls", received: 2e6, outcome: "done" });
  expect(written.join("")).toMatch(shown);
});
