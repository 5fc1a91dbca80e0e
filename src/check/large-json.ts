// JSON that may be longer than the longest string, which is 512 MiB. It is parsed in pieces.
import { checkDepth, parseJson } from "./json-input.js";

const PIECE_BYTES = 64 * 2 ** 20;
const LONGEST_STRING = 500 * 2 ** 20;

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');

const isSpace = (byte: number | undefined): boolean => byte === 32 || byte === 9 || byte === 10 || byte === 13;

function trimmed(bytes: Buffer): Buffer {
  const start = bytes.findIndex((byte) => !isSpace(byte));
  return bytes.subarray(Math.max(0, start), bytes.findLastIndex((byte) => !isSpace(byte)) + 1);
}

/** The parts between the separators that stand in no string and no bracket: `1,[2,3]` has two. */
function split(bytes: Buffer, separator: number | undefined): Buffer[] {
  const parts: Buffer[] = [];
  let [start, depth] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) for (at++; at < bytes.length && bytes[at] !== QUOTE; ) at += bytes[at] === BACKSLASH ? 2 : 1;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === separator && depth === 0) {
      parts.push(bytes.subarray(start, at));
      start = at + 1;
    }
  }
  return [...parts, bytes.subarray(start)];
}

/** `parseJson` keeps the digits of a long number only inside a list or an object. */
function parseScalar(bytes: Buffer): unknown {
  const list = bytes.length > LONGEST_STRING ? undefined : parseJson(`[${bytes}]`);
  return Array.isArray(list) && list.length === 1 ? list[0] : undefined;
}

/** As `parseJson`: undefined if the bytes are not JSON. */
export function parseLargeJson(given: Buffer, pieceBytes = PIECE_BYTES, depth = 0): unknown {
  const bytes = trimmed(given);
  const isList = bytes[0] === OPEN_LIST && bytes.at(-1) === CLOSE_LIST;
  const isObject = bytes[0] === OPEN_OBJECT && bytes.at(-1) === CLOSE_OBJECT;
  if (!isList && !isObject) return parseScalar(bytes);
  if (bytes.length <= pieceBytes) return parseJson(bytes.toString());
  checkDepth(depth);
  const inside = trimmed(bytes.subarray(1, -1));
  const parts = inside.length === 0 ? [] : split(inside, COMMA);
  const parse = (part: Buffer): unknown => parseLargeJson(part, pieceBytes, depth + 1);
  if (isList) {
    const items = parts.map(parse);
    return items.includes(undefined) ? undefined : items;
  }
  const entries = parts.map((part) => split(part, COLON).map(parse));
  const isWhole = entries.every(
    (entry) => entry.length === 2 && typeof entry[0] === "string" && entry[1] !== undefined,
  );
  return isWhole ? Object.fromEntries(entries) : undefined;
}
