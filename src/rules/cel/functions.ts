// The functions that a condition has beyond @bufbuild/cel's, or in their place: a later overload replaces an earlier.

import { type CelFunc, CelScalar, celEnv, celFunc, celMethod, celUint, listType, objectType } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { create } from "@bufbuild/protobuf";
import { isReflectMessage, type ReflectMessage } from "@bufbuild/protobuf/reflect";
import { DurationSchema, type Timestamp, TimestampSchema } from "@bufbuild/protobuf/wkt";
import { ACCESS } from "./access.js";
import { EDITS, parseJson } from "./edits.js";
import { compilePattern } from "./patterns.js";
import { spend } from "./steps.js";

const { BOOL, BYTES, DOUBLE, DYN, INT, STRING, UINT } = CelScalar;
const TIMESTAMP = objectType(TimestampSchema);

function inRange(value: bigint, least: bigint, most: bigint): bigint {
  if (value < least || value > most) throw new Error("out of range");
  return value;
}

const int64 = (value: bigint): bigint => inRange(value, -(2n ** 63n), 2n ** 63n - 1n);

function double(value: bigint | number): number {
  if (typeof value === "bigint" && !Number.isFinite(Number(value))) throw new Error("out of range");
  return Number(value);
}

function divide(a: bigint, b: bigint): bigint | number {
  if (b === 0n) throw new Error("int divide by zero");
  if (a % b !== 0n) return double(a) / double(b);
  return a === BigInt.asIntN(64, a) ? int64(a / b) : a / b;
}

function spelt(text: string, syntax: RegExp): string {
  if (!syntax.test(text)) throw new Error("misspelt");
  return text;
}

const DOUBLE_SYNTAX = /^([+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|inf|infinity)|nan)$/i;

type Numeric = bigint | number;
const ORDERS = Object.entries<(a: Numeric, b: Numeric) => boolean>({
  "_<_": (a, b) => a < b,
  "_<=_": (a, b) => a <= b,
  "_>_": (a, b) => a > b,
  "_>=_": (a, b) => a >= b,
});
const ARITHMETIC = Object.entries<(a: number, b: number) => number>({
  "_+_": (a, b) => a + b,
  "_-_": (a, b) => a - b,
  "_*_": (a, b) => a * b,
  "_/_": (a, b) => a / b,
});

/** Terraform has one kind of number, so whether a value arrives as an int or a double is an accident. */
const NUMBERS: CelFunc[] = [
  celFunc("_/_", [INT, INT], DYN, divide),
  ...ARITHMETIC.flatMap(([name, compute]) => [
    celFunc(name, [INT, DOUBLE], DOUBLE, (a, b) => compute(double(a), b)),
    celFunc(name, [DOUBLE, INT], DOUBLE, (a, b) => compute(a, double(b))),
  ]),
  // CEL rounds the int to a double first.
  ...ORDERS.flatMap(([name, holds]) => [
    celFunc(name, [INT, DOUBLE], BOOL, holds),
    celFunc(name, [DOUBLE, INT], BOOL, holds),
  ]),
  // The library (std/cast.ts) converts as JavaScript does, for which "" is 0.
  celFunc("int", [STRING], INT, (text) => int64(BigInt(spelt(text, /^[+-]?\d+$/)))),
  celFunc("uint", [STRING], UINT, (text) => celUint(inRange(BigInt(spelt(text, /^\+?\d+$/)), 0n, 2n ** 64n - 1n))),
  celFunc("double", [STRING], DOUBLE, (text) => Number(spelt(text, DOUBLE_SYNTAX).replace(/inf.*/i, "Infinity"))),
];

const sizeOf = (text: string): bigint => BigInt([...text].length);

function substring(text: string, start: bigint, end = sizeOf(text)): string {
  inRange(start, 0n, inRange(end, 0n, sizeOf(text)));
  return [...text].slice(Number(start), Number(end)).join("");
}

function find(text: string, search: "indexOf" | "lastIndexOf", part: string, from?: bigint): bigint {
  const index = text[search](part, from === undefined ? undefined : substring(text, 0n, from).length);
  return index < 0 ? -1n : sizeOf(text.slice(0, index));
}

function split(text: string, separator: string, most = -1n): string[] {
  const parts = separator === "" ? [...text] : text.split(separator);
  if (most < 0n || parts.length <= most) return parts;
  return most === 0n ? [] : [...parts.splice(0, Number(most) - 1), parts.join(separator)];
}

function replace(text: string, from: string, to: string, most = -1n): string {
  let seen = 0n;
  const replacement = (): string => {
    spend(to.length);
    return most < 0n || seen++ < most ? to : from;
  };
  return text.replaceAll(from === "" ? /(?:)/gu : from, replacement);
}

const matches = (text: string, pattern: string): boolean => compilePattern(pattern).test(text);

/** Makes a method of a function. */
function method<This, Args extends unknown[], Result>(run: (target: This, ...args: Args) => Result) {
  return function (this: This, ...args: Args): Result {
    return run(this, ...args);
  };
}

/** CEL counts and orders code points, and the library (ext/strings.ts) UTF-16 units. It also drops a `split`'s rest. */
// biome-ignore format: a table
const TEXT: CelFunc[] = [
  ...ORDERS.map(([name, holds]) => celFunc(name, [STRING, STRING], BOOL, (a, b) => holds(Buffer.from(a).compare(Buffer.from(b)), 0))),
  ...(["indexOf", "lastIndexOf"] as const).flatMap((name) => [
    celMethod(name, STRING, [STRING], INT, method((text: string, part: string) => find(text, name, part))),
    celMethod(name, STRING, [STRING, INT], INT, method((text: string, part: string, from: bigint) => find(text, name, part, from))),
  ]),
  celMethod("charAt", STRING, [INT], STRING, method((text: string, at: bigint) => [...substring(text, at)][0] ?? "")),
  celMethod("substring", STRING, [INT], STRING, method(substring)),
  celMethod("substring", STRING, [INT, INT], STRING, method(substring)),
  celMethod("split", STRING, [STRING], listType(STRING), method(split)),
  celMethod("split", STRING, [STRING, INT], listType(STRING), method(split)),
  celMethod("replace", STRING, [STRING, STRING], STRING, method(replace)),
  celMethod("replace", STRING, [STRING, STRING, INT], STRING, method(replace)),
  celMethod("reverse", STRING, [], STRING, method((text: string) => [...text].reverse().join(""))),
  celMethod("matches", STRING, [STRING], BOOL, method(matches)),
  celFunc("matches", [STRING, STRING], BOOL, matches),
];

const decoded = (encoding: BufferEncoding) => (bytes: Uint8Array) => Buffer.from(bytes).toString(encoding);

// biome-ignore format: a table
const BINARY: CelFunc[] = [
  celMethod("json", BYTES, [], DYN, method((bytes: Uint8Array) => parseJson(decoded("utf8")(bytes)))),
  celMethod("string", BYTES, [], STRING, method(decoded("utf8"))),
  celMethod("hex", BYTES, [], STRING, method(decoded("hex"))),
  celMethod("base64", BYTES, [], STRING, method(decoded("base64"))),
  celMethod("at", BYTES, [INT], INT, method((bytes: Uint8Array, at: bigint) => BigInt(bytes[Number(inRange(at, 0n, BigInt(bytes.length - 1)))] ?? 0))),
];

/** A date whose UTC fields show the clock of a zone, which is a name or an offset. */
function clockIn({ seconds, nanos }: Timestamp, zone = "00:00"): Date {
  const time = Number(seconds) * 1000 + Math.floor(nanos / 1e6);
  const offset = /^[+-]?\d\d:\d\d$/.test(zone)
    ? zone
    : new Date(time).toLocaleString("en-US", { timeZone: zone, timeZoneName: "longOffset" }).replace(/.*GMT/, "");
  const [hours = 0, minutes = 0, rest = 0] = offset.match(/\d+/g)?.map(Number) ?? [];
  return new Date(time + (offset.startsWith("-") ? -1000 : 1000) * (hours * 3600 + minutes * 60 + rest));
}

const CLOCK = Object.entries<(date: Date) => number>({
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (date.getTime() - new Date(date).setUTCMonth(0, 1)) / 86_400_000,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
});

/** Providers also store `2024-01-02T03:04:05.000+0000` and Go's `2024-01-02 03:04:05 +0000 UTC`. */
const asRfc3339 = (text: string): string => (/([+-]\d{4}| UTC| GMT)$/.test(text) ? new Date(text).toISOString() : text);

const STANDARD = celEnv().funcs;

function library(name: "duration" | "timestamp", text: string): ReflectMessage {
  const result = STANDARD.find(name)?.call(0, undefined, [text]);
  if (!isReflectMessage(result)) throw result;
  return result;
}

/** The library (std/time.ts) goes through this machine's zone, and takes a named zone's first hour for the next day. */
const TIME: CelFunc[] = [
  ...CLOCK.flatMap(([name, field]) => {
    const read = method(({ message }: { message: Timestamp }, zone?: string) => BigInt(field(clockIn(message, zone))));
    return [celMethod(name, TIMESTAMP, [], INT, read), celMethod(name, TIMESTAMP, [STRING], INT, read)];
  }),
  celFunc("duration", [STRING], objectType(DurationSchema), (text) => library("duration", spelt(text, /\d/))),
  celFunc("timestamp", [STRING], TIMESTAMP, (text) => library("timestamp", asRfc3339(text))),
  // The library takes the number for milliseconds.
  celFunc("timestamp", [INT], TIMESTAMP, (seconds) =>
    create(TimestampSchema, { seconds: inRange(seconds, -62_135_596_800n, 253_402_300_799n) }),
  ),
];

export const ENVIRONMENT = celEnv({
  funcs: [...strings, ...ACCESS, ...NUMBERS, ...TEXT, ...BINARY, ...TIME, ...EDITS],
});
