// Measures Spandrel beside its baselines. The table goes to stdout, and progress to stderr.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { toolPath } from "../scripts/tools/locations.mjs";
import { aws } from "./groups/aws.mjs";
import { check } from "./groups/check.mjs";
import { add, diff, sdk } from "./groups/commands.mjs";
import { gatedAws } from "./groups/gated-aws.mjs";
import { fewThroughExec, gatedApply, growth, many, manyThroughExec } from "./groups/many.mjs";
import { mixed } from "./groups/mixed.mjs";
import { set } from "./groups/set.mjs";
import { shim } from "./groups/shim.mjs";
import { string } from "./groups/string.mjs";
import { ENV } from "./measure.mjs";
import { table } from "./table.mjs";

/**
 * Each gives `sides` and `rows`. A side prepares itself and returns the function to be measured. A row compares one
 * figure of its `sides`: Spandrel, the baseline and the peer, in that order. Rows of a group share runs.
 */
const GROUPS = [
  aws,
  mixed,
  many,
  growth,
  set,
  string,
  add,
  sdk,
  gatedAws,
  manyThroughExec,
  fewThroughExec,
  gatedApply,
  shim,
  diff,
  check,
];

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text);
}

function file(text) {
  // npm runs a script in the project's root.
  const path = resolve(process.env.INIT_CWD ?? ".", text);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new InvalidArgumentError("There is no such file.");
  return path;
}

async function measureGroup({ sides, rows, runsPerRepeat = 1 }, { repeats, peer }) {
  const label = rows.map(({ name }) => name).join(", ");
  const needed = new Set(rows.flatMap((row) => row.sides).filter((side) => peer || side !== "peer"));
  const runners = [];
  for (const side of needed) {
    console.error(`${label}: preparing ${side}`);
    runners.push([side, await sides[side]()]);
  }
  const samples = Object.fromEntries([...needed].map((side) => [side, []]));
  for (let round = 0; round < Math.ceil(repeats * runsPerRepeat); round++) {
    const times = [];
    for (const [side, run] of runners) {
      const { output: _, ...figures } = await run();
      samples[side].push(figures);
      times.push(`${side} ${figures.seconds.toFixed(2)} s`);
    }
    console.error(`${label}: ${times.join(", ")}`);
    // So that no side always runs after the same one.
    runners.reverse();
  }
  return rows.map((row) => ({ ...row, samples }));
}

const NAMES = GROUPS.flatMap((group) => group({ size: 1 }).rows.map(({ name }) => name));
const command = new Command("npm run bench --")
  .argument("[rows...]", `any of ${NAMES.join(", ")}; all by default`)
  .option("--repeats <n>", "runs of each side, of which the median is shown", wholeNumber, 3)
  .option("--size <n>", "resources, or members of a set; the large sides have ten times as many", wholeNumber, 1000)
  .option("--peer <path>", "the binary of Pulumi's any-provider bridge, to measure it too", file)
  .parse();
const options = command.opts();
const chosen = command.args.length > 0 ? command.args : NAMES;
for (const name of chosen) if (!NAMES.includes(name)) command.error(`error: no row ${name}. Rows: ${NAMES.join(", ")}`);
// A signal alone would skip the removal of the folders.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

const [load] = loadavg();
const results = [];
for (const group of GROUPS.map((make) => make(options))) {
  const rows = group.rows.filter(({ name }) => chosen.includes(name));
  if (rows.length === 0) continue;
  // One group's failure should not cost the others' minutes.
  const measured = await measureGroup({ ...group, rows }, options).catch((error) => {
    console.error(`error: ${rows.map(({ name }) => name).join(", ")}: ${error.message}`);
    process.exitCode = 1;
    return [];
  });
  await group.close?.();
  results.push(...measured);
}

if (results.length > 0) {
  const machine = `${availableParallelism()} cores of ${cpus()[0].model.trim()}, ${Math.round(totalmem() / 2 ** 30)} GB`;
  const version = execFileSync(toolPath("pulumi"), ["version"], { env: ENV, encoding: "utf8" })
    .trim()
    .replace(/^v/, "");
  const diffs = /^(1|true)$/i.test(ENV.PULUMI_PARALLEL_DIFF ?? "") ? " with parallel diffs" : "";
  const software = `${process.platform} ${process.arch}, Node ${process.versions.node}, Pulumi ${version}${diffs}`;
  console.log(
    `${table(results)}\n\nMedians with \`--repeats ${options.repeats}\`, on ${machine}, ${software}. Load at the start: ${load.toFixed(1)}.`,
  );
}
