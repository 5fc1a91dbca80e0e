import { RE2JS } from "@bufbuild/re2";

export interface RegularExpression {
  test(text: string): boolean;
}

/** An escape, a POSIX class, or a class that starts with `]`. Each escape is a token, so `\\A` is not `\A`. */
const TOKENS = /\\x\{|\\.|\[:\^?[a-z]+:\]|\[\^?\][^[]*\]/gs;

/** Without the `u` flag JavaScript reads these as plain letters and brackets, and the pattern would never match. */
const isNotJavaScript = (token: string): boolean => /^(\[|\\x\{|\\[aACpPQzZ])/.test(token);

/** Under the `u` flag, half of a surrogate pair matches no whole character. */
const SURROGATE = /\\ud[89a-f]/i;

/** Reads a pattern as JavaScript's where that is what it is, and else as RE2's, which is CEL's own syntax. */
export function compilePattern(pattern: string): RegularExpression {
  const readings = [
    ...(SURROGATE.test(pattern) ? [] : [() => new RegExp(pattern, "u")]),
    ...(pattern.match(TOKENS)?.some(isNotJavaScript) ? [] : [() => new RegExp(pattern)]),
  ];
  for (const read of readings) {
    try {
      return read();
    } catch {}
  }
  return RE2JS.compile(pattern);
}
