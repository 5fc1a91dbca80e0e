// The results as Markdown.

export const count = (number) => number.toLocaleString("en-US");

const seconds = (value) => `${value.toFixed(value < 1 ? 3 : 2)} s`;
const UNITS = { seconds, cpu: seconds, megabytes: (value) => `${count(Math.round(value))} MB` };
const times = (ratio) => `${ratio.toFixed(2)}×`;

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** `samples` has the runs of each side. Without a baseline the target is a time, and with `isDifference` the time added. */
function cellsOf({ name, work, against = "", figure, target, isDifference, sides, samples }) {
  const typical = (side) => samples[side] && median(samples[side].map((run) => run[figure]));
  const [ours, baseline, peer] = sides.map(typical);
  const show = UNITS[figure];
  const isRatio = baseline !== undefined;
  const result = isDifference ? ours - baseline : ours / (baseline ?? 1);
  return {
    Row: `\`${name}\``,
    Work: work,
    Against: against,
    Spandrel: show(ours),
    Baseline: isRatio ? show(baseline) : "",
    Ratio: isRatio ? times(ours / baseline) : "",
    Target: isRatio && !isDifference ? `${target}×` : `${target} s${isDifference ? " more" : ""}`,
    Holds: result <= target ? "yes" : "**no**",
    "Against Pulumi's bridge": peer === undefined ? "" : `${times(ours / peer)} (it takes ${show(peer)})`,
  };
}

export function table(rows) {
  const cells = rows.map(cellsOf);
  const columns = Object.keys(cells[0]).filter((column) => cells.some((row) => row[column] !== ""));
  const lines = [columns, columns.map(() => "---"), ...cells.map((row) => columns.map((column) => row[column]))];
  return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
}
