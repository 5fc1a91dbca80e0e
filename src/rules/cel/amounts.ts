// How much a value stands for, in the spellings that providers use for a count, a period, a date and a switch.
import type { CelValue } from "@bufbuild/cel";

const DAY = 86_400;
const SECONDS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, h: 3600, d: DAY, w: 7 * DAY };
const ISO_SECONDS = [365 * DAY, 30 * DAY, 7 * DAY, DAY, 3600, 60, 1];

const NUMBER = /^-?\d+(\.\d+)?$/;
const DATE = /^\d{4}-\d\d-\d\d(T|$)/;
/** `604800s`, `1h30m` or `7d`. */
const PERIOD = /^(\d+(\.\d+)?(ms|[smhdw]))+$/;
/** `P14D` or `PT1H30M`. */
const ISO_PERIOD = /^P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?$/i;
const ON = /(^|_)(enabled|active|protected)$/i;
const OFF = /(^|_)(disabled|inactive|unprotected|suspended)$/i;

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

function amountInText(text: string): number {
  if (text === "" || OFF.test(text)) return 0;
  if (ON.test(text)) return 1;
  if (NUMBER.test(text)) return Number(text);
  if (DATE.test(text)) return Date.parse(text) / 1000;
  if (PERIOD.test(text))
    return sum([...text.matchAll(/([\d.]+)(\D+)/g)].map(([, n, unit = ""]) => Number(n) * (SECONDS[unit] ?? 0)));
  const parts = ISO_PERIOD.exec(text);
  return parts ? sum(ISO_SECONDS.map((seconds, at) => Number(parts[at + 1] ?? 0) * seconds)) : Number.NaN;
}

/** Periods and dates come out in seconds. What is no amount is NaN, which is neither less nor more than any other. */
export function amountOf(value: CelValue): number {
  if (typeof value === "string") return amountInText(value);
  return typeof value === "object" ? Number.NaN : Number(value);
}
