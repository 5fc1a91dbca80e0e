import { isDeepStrictEqual } from "node:util";
import { isSeq, parseDocument } from "yaml";
import { UserError } from "../errors/user-error.js";

import { parseYaml, withoutLoneReturns, type YamlPath } from "./document.js";
import { splice, spliceBefore } from "./splice.js";

import { type TextFile, withLineEndingsOf } from "./text.js";

/** Plain data with one value set or deleted. */
function withValue(data: unknown, [step, ...rest]: YamlPath, value: unknown): unknown {
  if (step === undefined) return value;
  const entries = new Map(Object.entries(data ?? {}));
  const child = withValue(entries.get(String(step)), rest, value);
  if (child === undefined) entries.delete(String(step));
  else entries.set(String(step), child);
  return typeof step === "number" ? [...entries.values()] : Object.fromEntries(entries);
}

/** A block that loses its last entry reads as null, and a flow collection as empty. */
function comparable(data: unknown): unknown {
  if (typeof data !== "object" || data === null) return data;
  const entries = Object.entries(data).map(([key, value]) => [key, comparable(value)]);
  return entries.length === 0 ? null : Object.fromEntries(entries);
}

/** For what `splice` cannot do. This keeps comments and order, but not the spacing. */
function reprinted(text: string, path: YamlPath, value: unknown): string {
  const document = parseDocument(text, { merge: true });
  if (value === undefined) document.deleteIn(path);
  else document.setIn(path, value);
  return withLineEndingsOf(text, document.toString({ lineWidth: 0 }));
}

/**
 * The file with one value set, or deleted if it is undefined. A list grows by the index after its last.
 * The result is read back, and refused unless that one value is all that changed.
 */
export function editYaml(file: TextFile, path: YamlPath, value: unknown): TextFile {
  const lines = withoutLoneReturns(file.text);
  const text = /(^|\n)$/.test(lines) ? lines : lines + withLineEndingsOf(lines, "\n");
  const { data, lineOf } = parseYaml({ ...file, text });
  const wanted = comparable(withValue(data, path, value));
  if (isDeepStrictEqual(wanted, comparable(data))) return file;

  for (const attempt of [
    () => splice(text, parseDocument(text, { merge: true }), path, value),
    () => reprinted(text, path, value),
  ]) {
    try {
      const edited = { ...file, text: attempt() ?? text };
      if (isDeepStrictEqual(comparable(parseYaml(edited).data), wanted)) return edited;
    } catch {
      // The refusal below says more than the parser could about text that the user never saw.
    }
  }
  throw new UserError(
    `${file.name}:${lineOf(path)}: cannot change \`${path.join(".")}\` alone, as it is shared through a YAML anchor.\n` +
      "  Write that entry out in full, and run the command again.",
  );
}

/** Makes a list hold these items. Those already in a block list keep their place, and with it their comments. */
export function editList(file: TextFile, path: YamlPath, items: readonly string[]): TextFile {
  const list = parseYaml(file).document.getIn(path, true);
  if (items.length === 0 || !isSeq(list) || list.flow)
    return editYaml(file, path, items.length > 0 ? items : undefined);
  const old = list.items.map(String);
  const longer = items
    .filter((item) => !old.includes(item))
    .reduce((edited, item, at) => editYaml(edited, [...path, old.length + at], item), file);
  return old.reduceRight(
    (edited, item, at) => (items.includes(item) ? edited : editYaml(edited, [...path, at], undefined)),
    longer,
  );
}

/** The file with an item added to a list, at an index up to the list's length. */
export function insertIntoList(file: TextFile, path: YamlPath, index: number, value: unknown): TextFile {
  const { document, data, lineOf } = parseYaml(file);
  const items = path.reduce((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], data);
  if (!Array.isArray(items) || index >= items.length) return editYaml(file, [...path, index], value);
  const wanted = withValue(data, path, items.toSpliced(index, 0, value));
  try {
    const edited = { ...file, text: spliceBefore(file.text, document.getIn(path, true), index, value) ?? file.text };
    if (isDeepStrictEqual(parseYaml(edited).data, wanted)) return edited;
  } catch {
    // As above.
  }
  throw new UserError(
    `${file.name}:${lineOf(path)}: cannot add to \`${path.join(".")}\` as it is written.\n` +
      "  Write it without anchors, each item starting on the line of its dash, and run the command again.",
  );
}
