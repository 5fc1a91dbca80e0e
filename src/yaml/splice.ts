// Edits the text of YAML in place, so that every other byte stays as its author wrote it. The yaml library
// writes each new value, but cannot do the edit: its Document respaces the whole file, and its CST can only set a scalar.
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  type Node,
  stringify,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import type { YamlPath } from "./document.js";

const startOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0);
const isBlock = (node: unknown): boolean => isCollection(node) && !node.flow;
const isBlank = (node: unknown): boolean => isScalar(node) && node.value === null && node.source === "";
const lineStart = (text: string, offset: number): number => (offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1);
const columnOf = (text: string, node: unknown): number => startOf(node) - lineStart(text, startOf(node));

/** Where the last value ends. A collection's own range takes in the comments that follow it. */
function endOf(item: unknown): number {
  if (isPair(item)) return endOf(item.value === null || isBlank(item.value) ? item.key : item.value);
  if (isCollection(item) && !item.flow) return endOf(item.items.at(-1));
  return (item as Node).range?.[1] ?? 0;
}

const nextLine = (text: string, item: unknown): number => text.indexOf("\n", endOf(item) - 1) + 1;

function childOf(node: unknown, step: string | number): unknown {
  if (isMap(node)) return node.items.find(({ key }) => isScalar(key) && key.value === step);
  return isSeq(node) ? node.items[Number(step)] : undefined;
}

function nested(path: YamlPath, value: unknown): unknown {
  return path.reduceRight((inner, step) => (typeof step === "number" ? [inner] : { [step]: inner }), value);
}

/** The file's own step of indentation. */
const indentOf = (text: string): number => /^[^\s#].*:\r?\n( {2,8})[^\s#-]/m.exec(text)?.[1]?.length ?? 2;

function inserted(text: string, offset: number, column: number, value: unknown): string {
  const lines = stringify(value, { indent: indentOf(text), lineWidth: 0 }).replace(/^(?=.)/gm, " ".repeat(column));
  return text.slice(0, offset) + (text.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines) + text.slice(offset);
}

function replaced(text: string, node: unknown, value: unknown): string {
  const inline = stringify(value, { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
  return text.slice(0, startOf(node)) + inline + text.slice(endOf(node));
}

/** Comments around the collection are left out of the copy, since they stay in the text. */
function editedCopy(flow: YAMLMap | YAMLSeq, path: YamlPath, value: unknown): unknown {
  const copy = Object.assign(flow.clone() as typeof flow, { comment: null, commentBefore: null, spaceBefore: false });
  if (value === undefined) copy.deleteIn(path);
  else copy.setIn(path, value);
  return copy;
}

/** The text with a value set, or deleted if undefined; undefined where the style is not one this handles. */
export function splice(text: string, document: Document, path: YamlPath, value: unknown): string | undefined {
  let node: unknown = document.contents;
  if (node === null || isBlank(node)) return inserted(text, text.length, 0, nested(path, value));
  for (const [depth, step] of path.entries()) {
    if (!isBlock(node)) return undefined;
    const item = childOf(node, step);
    const rest = path.slice(depth + 1);
    const column = columnOf(text, node);
    if (item === undefined) return inserted(text, nextLine(text, node), column, nested([step, ...rest], value));

    const child = isPair(item) ? item.value : item;
    const first = lineStart(text, startOf(isPair(item) ? item.key : item));
    const without = text.slice(0, first) + text.slice(nextLine(text, item));
    if (rest.length === 0 && value === undefined) return without;
    if (isBlank(child)) return inserted(text, nextLine(text, item), column + indentOf(text), nested(rest, value));
    if (rest.length === 0 && !isBlock(child)) return replaced(text, child, value);
    if (rest.length === 0) return inserted(without, first, column, nested([step], value));
    if (isCollection(child) ? child.items.length === 0 : isScalar(child) && child.value === null) {
      const emptied = text.slice(0, startOf(child)).trimEnd() + text.slice(endOf(child));
      const below = emptied.indexOf("\n", text.slice(0, startOf(child)).trimEnd().length) + 1;
      return inserted(emptied, below, column + indentOf(text), nested(rest, value));
    }
    if (isCollection(child) && child.flow) return replaced(text, child, editedCopy(child, rest, value));
    node = child;
  }
  return undefined;
}

/** The text with an item put in front of another in a list; undefined where the style is not one this handles. */
export function spliceBefore(text: string, list: unknown, index: number, value: unknown): string | undefined {
  if (!isSeq(list)) return undefined;
  if (!list.flow) return inserted(text, lineStart(text, startOf(list.items[index])), columnOf(text, list), [value]);
  const at = startOf(list.items[index]);
  return `${text.slice(0, at)}${JSON.stringify(value)}, ${text.slice(at)}`;
}
