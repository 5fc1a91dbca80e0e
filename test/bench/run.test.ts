import { join } from "node:path";
import { expect, test } from "vitest";
import { measure } from "../../bench/measure.mjs";
import { table } from "../../bench/table.mjs";
import { run } from "../support/cli.js";
import { ROOT } from "../support/tools.js";

const bench = (...args) => run(ROOT, process.execPath, [join(ROOT, "bench", "run.mjs"), ...args]);

test("a row runs both its sides, and prints a Markdown table", async () => {
  const { status, stdout, stderr } = await bench("random", "--size", "3", "--repeats", "1");

  expect(status, stderr).toBe(0);
  expect(stdout.split("\n").slice(0, 3)).toEqual([
    "| Row | Work | Against | Spandrel | Baseline | Ratio | Target | Holds |",
    "| --- | --- | --- | --- | --- | --- | --- | --- |",
    expect.stringMatching(
      /^\| `random` \| .* 3 `random_id` \| .* \| [\d.]+ s \| [\d.]+ s \| [\d.]+× \| 1\.15× \| \S+ \|$/,
    ),
  ]);
});

test("a ratio is one of medians, and a missed target shows", () => {
  const runs = (...times) => times.map((seconds) => ({ seconds }));
  const samples = { ours: runs(9, 4, 3), plain: runs(2, 2, 50), peer: runs(7, 9) };
  const row = { name: "a", work: "b", against: "c", figure: "seconds", target: 1.5, samples };

  expect(table([{ ...row, sides: ["ours", "plain", "peer"] }])).toContain(
    "| 4.00 s | 2.00 s | 2.00× | 1.5× | **no** | 0.50× (it takes 8.00 s) |",
  );
});

test("a side that cannot show its work is not measured", async () => {
  await expect(measure(["echo", "2 unchanged"], { proof: /3 unchanged/ })).rejects.toThrow("did not print");
});
