import { Decimal } from "decimal.js";

/** An exact number, as decimal text without an exponent. Equal numbers have equal text. */
export interface NumberValue {
  readonly kind: "number";
  readonly text: string;
}

/** The most characters, and the largest exponent, of a number. Terraform itself keeps about 154 digits. */
export const MAX_DIGITS = 4096;

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,9})?$/;

/** Reads a decimal number; undefined if the text is none, or is beyond `MAX_DIGITS`. */
export function parseNumber(text: string): NumberValue | undefined {
  if (text.length > MAX_DIGITS || !DECIMAL.test(text)) return undefined;
  const decimal = new Decimal(text);
  if (Math.abs(decimal.e) > MAX_DIGITS) return undefined;
  return { kind: "number", text: decimal.toFixed() };
}

/** A double stands for its shortest decimal spelling, as it does in Terraform. */
export function numberOf(number: number | bigint): NumberValue {
  const exact = typeof number === "bigint" || Number.isSafeInteger(number);
  return { kind: "number", text: exact ? String(number) : new Decimal(number).toFixed() };
}

/** The double that stands for this number alone, if there is one. */
export function toDouble({ text }: NumberValue): number | undefined {
  const double = Number(text);
  if (!Number.isFinite(double) || Math.abs(double) > Number.MAX_SAFE_INTEGER) return undefined;
  return numberOf(double).text === text ? double : undefined;
}

export function compareNumbers(a: NumberValue, b: NumberValue): number {
  return Number(a.text) - Number(b.text) || new Decimal(a.text).comparedTo(b.text);
}
