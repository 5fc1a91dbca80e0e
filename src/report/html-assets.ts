// The style and script of the HTML report. Without the script the page still shows everything.

export const STYLE = `
:root { color-scheme: light dark; --ink: #1c2330; --faint: #5b6577; --paper: #fff; --panel: #f4f6f9; --line: #dde2ea;
  --bad: #b3261e; --bad-wash: #fdeceb; --flip: #7a4b00; --flip-wash: #fff3d6; }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ef; --faint: #9ba6b8; --paper: #14181f; --panel: #1d232d;
  --line: #2f3847; --bad: #ff9a91; --bad-wash: #3d1f1d; --flip: #ffd27a; --flip-wash: #3a2e12; } }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0 auto; padding: 1.5rem 1rem 4rem; max-width: 76rem; font: 15px/1.45 system-ui, sans-serif;
  color: var(--ink); background: var(--paper); overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 1.75rem 0 .5rem; font-size: 1.1rem; }
p, summary, output, h2 span, dt { color: var(--faint); font-weight: normal; }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: .75rem; margin: 1rem 0; }
dl div { padding: .7rem 1rem; border-radius: .5rem; background: var(--panel); }
dd { margin: 0; font-size: 1.7rem; font-weight: 600; }
.bad dd { color: var(--bad); }
form { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: .5rem; align-items: center;
  padding: .6rem 0; background: var(--paper); border-bottom: 1px solid var(--line); }
input, select { padding: .4rem .6rem; border: 1px solid var(--line); border-radius: .4rem; font: inherit; color: inherit;
  background: var(--panel); }
input { flex: 1 1 14rem; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; }
th, td { padding: .4rem .6rem .4rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--faint); font-size: .8rem; }
th:first-child { width: 50%; }
th:nth-child(2) { width: 10rem; }
code, li { font: 13px/1.5 ui-monospace, monospace; }
summary { cursor: pointer; font-size: .85rem; }
ul { margin: .3rem 0; padding-left: 1.2rem; max-height: 18rem; overflow-y: auto; }
mark { padding: .1rem .5rem; border-radius: 1rem; font-size: .8rem; color: var(--faint); background: var(--panel); }
.breaking mark { color: var(--bad); background: var(--bad-wash); }
[data-change=widened] td mark, [data-change=narrowed] td mark { color: var(--flip); background: var(--flip-wash); }
@media (max-width: 44rem) { thead { display: none; } table, tbody, tr { display: block; } form { position: static; }
  tr { padding: .5rem 0; border-bottom: 1px solid var(--line); } td { display: inline; border: 0; }
  td:first-child { display: block; padding: 0 0 .2rem; } }
`;

export const SCRIPT = `
const form = document.querySelector("form");
const sections = [...document.querySelectorAll("section")].map((section) => ({
  section,
  rows: [...section.querySelectorAll("tbody tr")].map((row) => ({
    row,
    text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
  })),
}));
function filter() {
  const { search, ...choices } = Object.fromEntries(new FormData(form));
  const words = search.toLowerCase().split(/\\s+/);
  let total = 0;
  for (const { section, rows } of sections) {
    let shown = 0;
    for (const { row, text } of rows) {
      const chosen = Object.entries(choices).every(([key, value]) => !value || row.dataset[key].split(" ").includes(value));
      row.hidden = !(chosen && words.every((word) => text.includes(word)));
      if (!row.hidden) shown++;
    }
    section.hidden = shown === 0;
    section.querySelector("h2 span").textContent = shown.toLocaleString("en-US");
    total += shown;
  }
  form.querySelector("output").textContent = total.toLocaleString("en-US") + " shown";
  document.querySelector("#nothing").hidden = total > 0;
}
if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  filter();
}
`;
