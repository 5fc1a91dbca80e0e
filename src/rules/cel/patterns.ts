import { RE2JS } from "@bufbuild/re2";
import { RegExpParser } from "@eslint-community/regexpp";
import { asRe2 } from "./as-re2.js";
import { countedPattern } from "./counted-pattern.js";
import { spend } from "./steps.js";

export interface RegularExpression {
  test(text: string): boolean;
}

/** An escape, a POSIX class, or a class that starts with `]`. Each escape is a token, so `\\A` is not `\A`. */
const TOKENS = /\\x\{|\\.|\[:\^?[a-z]+:\]|\[\^?\][^[]*\]/gs;

/** Without the `u` flag JavaScript reads these as plain letters and brackets, and the pattern would never match. */
const isNotJavaScript = (token: string): boolean => /^(\[|\\x\{|\\[aACpPQzZ])/.test(token);

/** Under the `u` flag, half of a surrogate pair matches no whole character. */
const SURROGATE = /\\ud[89a-f]/i;

/** RE2 takes time in proportion to the text. */
function re2Pattern(source: string): RegularExpression {
  const re2 = RE2JS.compile(source);
  return {
    test(text) {
      spend(text.length);
      return re2.test(text);
    },
  };
}

/** The syntax is that of Node.js 20 under every release. It throws if the pattern is not in it. */
export function javaScriptPattern(source: string, flags: "u" | ""): RegularExpression {
  const unicode = flags === "u";
  const pattern = new RegExpParser({ ecmaVersion: 2024 }).parsePattern(source, 0, source.length, { unicode });
  const counted = countedPattern(pattern, flags);
  try {
    const re2 = re2Pattern(asRe2(pattern));
    // RE2 reads whole characters. Without `u`, JavaScript reads `😀` as two halves, and with it a lone half as one.
    const halves = new RegExp("[\\ud800-\\udfff]", flags);
    return { test: (text) => (halves.test(text) ? counted : re2).test(text) };
  } catch {
    return counted;
  }
}

/** Reads a pattern as JavaScript's where that is what it is, and else as RE2's, which is CEL's own syntax. */
function readPattern(pattern: string): RegularExpression {
  const readings = [
    ...(SURROGATE.test(pattern) ? [] : [() => javaScriptPattern(pattern, "u")]),
    ...(pattern.match(TOKENS)?.some(isNotJavaScript) ? [] : [() => javaScriptPattern(pattern, "")]),
  ];
  for (const read of readings) {
    try {
      return read();
    } catch {}
  }
  return re2Pattern(pattern);
}

/** A condition uses its patterns again for each resource. A value can be one too, so this is emptied when it is full. */
const compiled = new Map<string, RegularExpression>();
const MOST_KEPT = 1000;

export function compilePattern(pattern: string): RegularExpression {
  if (compiled.size >= MOST_KEPT) compiled.clear();
  const found = compiled.get(pattern) ?? readPattern(pattern);
  compiled.set(pattern, found);
  return found;
}
