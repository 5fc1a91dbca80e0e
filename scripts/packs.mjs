// The packs as the builds hold them: parsed, since reading their YAML would add a tenth of a second to every run.
import { readdirSync, readFileSync } from "node:fs";
import { isMap, isSeq, LineCounter, parseDocument } from "yaml";

/** A `ParsedPack` of src/distribution/packs.ts. */
export function parsePack(text) {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter });
  const linesOf = (start, node) => {
    const { line } = lineCounter.linePos(start.range[0]);
    if (isSeq(node)) return [line, node.items.map((item) => linesOf(item, item))];
    if (!isMap(node)) return [line];
    return [line, Object.fromEntries(node.items.map(({ key, value }) => [key.value, linesOf(key, value)]))];
  };
  return { data: document.toJS(), lines: linesOf(document.contents, document.contents) };
}

/** The JSON of each, by its path in packs/. Run it in the checkout's root. */
export function bundledPacks() {
  const names = readdirSync("packs", { recursive: true }).filter((name) => /^(?!examples).*\.yaml$/.test(name));
  return Object.fromEntries(
    names.map((name) => [name, JSON.stringify(parsePack(readFileSync(`packs/${name}`, "utf8")))]),
  );
}
