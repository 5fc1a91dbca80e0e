import { createHash } from "node:crypto";
import { oneLine } from "../text/neutral.js";
import { count } from "../text/numbers.js";
import {
  type Comparison,
  type Entry,
  headline,
  placeOf,
  repetition,
  type Section,
  scopeOf,
  sectionsOf,
  totalsOf,
} from "./entries.js";
import { SCRIPT, STYLE } from "./html-assets.js";

/** Of a change that repeats within one type. Its paths run to tens of thousands, and JSON has them all. */
const MOST_PATHS_SHOWN = 20;

const escaped = (text: string): string => oneLine(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
const digest = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

function repeats(entry: Entry): string {
  const { places, across } = entry;
  if (places.length === 1) return "";
  const shown = across === "types" ? places : places.slice(0, MOST_PATHS_SHOWN);
  const rest = shown.length < places.length ? [`and ${count(places.length - shown.length, "other")}`] : [];
  const items = [...shown, ...rest].map((place) => `<li>${escaped(place)}</li>`);
  return `<details><summary>${repetition(entry)}</summary><ul>${items.join("")}</ul></details>`;
}

function row(entry: Entry): string {
  const { kind, change, breaks, summary } = entry;
  const broken = Object.entries(breaks).flatMap(([tool, isBroken]) => (isBroken ? [tool, "anyone"] : []));
  const place = escaped(placeOf(entry)).replaceAll(".", "<wbr>.");
  return (
    `<tr data-kind="${kind}" data-change="${change}" data-breaks="${broken.join(" ") || "nobody"}">` +
    `<td><code>${place}</code>${repeats(entry)}</td><td><mark>${change}</mark></td><td>${escaped(summary)}</td></tr>`
  );
}

const section = ({ title, breaking, entries }: Section): string => `<section${breaking ? ' class="breaking"' : ""}>
<h2>${title} <span>${entries.length}</span></h2>
<table><thead><tr><th>Where</th><th>Change</th><th>What happened</th></tr></thead><tbody>
${entries.map(row).join("\n")}
</tbody></table></section>`;

function select(name: string, label: string, options: Record<string, string>): string {
  const items = Object.entries(options).map(([value, text]) => `<option value="${value}">${text}</option>`);
  return `<select name="${name}" aria-label="${label}">${items.join("")}</select>`;
}

function filters(entries: readonly Entry[]): string {
  const changes = [...new Set(entries.map(({ change }) => change))].sort();
  return `<form hidden role="search">
<input type="search" name="search" placeholder="Type, property or words" aria-label="Search">
${select("breaks", "Whom it breaks", {
  "": "Breaking or not",
  anyone: "Breaks anyone",
  terraform: "Breaks Terraform",
  pulumi: "Breaks Pulumi",
  nobody: "Breaks nothing",
})}
${select("change", "Change", { "": "Every change", ...Object.fromEntries(changes.map((change) => [change, change])) })}
${select("kind", "Kind", { "": "Every kind", resource: "Resources", data: "Data sources", provider: "Provider configuration" })}
<output aria-live="polite"></output></form>
<p id="nothing" hidden>No change matches these filters.</p>`;
}

function overview(sections: readonly Section[]): string {
  const entries = sections.flatMap((each) => each.entries);
  const { all, terraform, pulumi } = totalsOf(sections);
  const flips = entries.filter(({ change }) => change === "widened" || change === "narrowed").length;
  const tile = (label: string, number: number, style = ""): string =>
    `<div class="${number > 0 ? style : ""}"><dt>${label}</dt><dd>${number.toLocaleString("en-US")}</dd></div>`;
  return `<p>A repeated change counts once. “Pulumi” means a plain bridge: <code>spandrel upgrade</code> keeps widened,
narrowed and renamed properties working.</p>
<dl>${tile("Changes", all)}${tile("Break Terraform", terraform, "bad")}${tile("Break Pulumi", pulumi, "bad")}${tile("Widened or narrowed", flips)}</dl>
${filters(entries)}`;
}

/** One page that needs no other file. Its policy lets nothing load, and no script run but its own. */
export function renderHtml({ from, to, changes, state }: Comparison): string {
  const sections = sectionsOf(changes);
  const title = `${escaped(from)} → ${escaped(to)}`;
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${digest(STYLE)}; script-src ${digest(SCRIPT)}">
<title>${title}</title><style>${STYLE}</style></head>
<body><main><h1>${title}</h1>${state === undefined ? "" : `<p>${escaped(scopeOf({ state }))}</p>`}
${sections.length > 0 ? overview(sections) : `<p>${headline(sections)}</p>`}
${sections.map(section).join("\n")}
</main><script>${SCRIPT}</script></body></html>`;
}
