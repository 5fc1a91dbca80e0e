// The outline of a file in HCL 2 (hclsyntax/spec.md in hashicorp/hcl): its blocks, and those values that are literal.
import { type Setting, settingsOf, textOf } from "./syntax.js";

const DEEPEST = 200;
const TOKEN =
  /[^\S\n]+|(?:#|\/\/)[^\n]*|\/\*[\s\S]*?\*\/|(<<-?([\p{ID_Continue}-]+)\r?\n|[\p{ID_Continue}.-]+|==|[\s\S])/uy;
const QUOTED_TEXT = /(?:[^"\\$%\n]+|\\.|\$\$\{|%%\{|[$%](?!\{))*/y;
const OPENERS = new Set(["{", "[", "("]);
const CLOSERS = new Set(["}", "]", ")"]);

/** Splits a file into words. A string or a heredoc is one word, whatever it interpolates, and so is a line break. */
function tokensOf(text: string): string[] {
  let at = 0;
  const fail = (cause: string): never => {
    throw new Error(`line ${text.slice(0, at).split("\n").length} ${cause}`);
  };
  const skipString = (depth: number): void => {
    if (depth > DEEPEST) fail(`is more than ${DEEPEST} deep`);
    for (;;) {
      QUOTED_TEXT.lastIndex = at;
      at += QUOTED_TEXT.exec(text)?.[0].length ?? 0;
      if (text[at] === '"') break;
      if (text[at + 1] !== "{") fail("has a string that does not end");
      at += 2;
      for (let open = 1; open > 0; ) {
        const token = next(depth + 1) ?? fail("has an interpolation that does not end");
        open += Number(token === "{") - Number(token === "}");
      }
    }
    at++;
  };
  const skipHeredoc = (marker: string): void => {
    const end = new RegExp(`^[ \\t]*${marker}[ \\t]*$`, "gm");
    end.lastIndex = at;
    at = end.test(text) ? end.lastIndex : fail("has a heredoc that does not end");
  };
  const next = (depth: number): string | undefined => {
    while (at < text.length) {
      const start = at;
      TOKEN.lastIndex = at;
      const [, token, marker] = TOKEN.exec(text) ?? [];
      at = TOKEN.lastIndex;
      if (token === '"') skipString(depth);
      if (marker) skipHeredoc(marker);
      if (token) return text.slice(start, at);
    }
    return undefined;
  };
  const tokens: string[] = [];
  for (let token = next(0); token !== undefined; token = next(0)) tokens.push(token);
  return tokens;
}

const isLiteral = (token: string): boolean => /^[\p{ID_Continue}"]/u.test(token) && !/[$%]\{/.test(token);

/** `module.a[each.key].x_db.b[0]` gives `module.a.x_db.b`. */
function outsideBrackets(words: readonly string[]): string {
  let [open, text] = [0, ""];
  for (const word of words) {
    if (word === "[") open++;
    if (open === 0) text += word;
    if (word === "]") open--;
  }
  return text;
}

function outlineOf(tokens: readonly string[]): Setting[] {
  const settings: Setting[] = [];
  let at = 0;
  const isAtEnd = (): boolean => ["\n", ",", "}", undefined].includes(tokens[at]);
  const skipExpression = (): void => {
    for (let open = 0; at < tokens.length && (open > 0 || !isAtEnd()); at++)
      open += Number(OPENERS.has(tokens[at] ?? "")) - Number(CLOSERS.has(tokens[at] ?? ""));
  };
  const readValue = (path: readonly string[], depth: number): void => {
    if (tokens[at] === "{") readBlock(path, depth);
    else {
      const start = at;
      skipExpression();
      const words = tokens.slice(start, at).filter((token) => !["(", ")", "\n"].includes(token));
      const value = words.length === 1 && isLiteral(words[0] ?? "") ? textOf(words[0]) : undefined;
      settings.push({ path, value, ...(path.at(-1) === "to" && { reference: outsideBrackets(words) }) });
    }
    skipExpression();
  };
  const readMembers = (path: readonly string[], depth: number): void => {
    while (at < tokens.length && tokens[at] !== "}") {
      const names = [...path];
      while (isLiteral(tokens[at] ?? "")) names.push(textOf(tokens[at++]));
      if (tokens[at] === "=" || tokens[at] === ":") at++;
      // What has no name is a blank line, or a computed key.
      if (names.length > path.length) readValue(names, depth + 1);
      else skipExpression();
      if (tokens[at] !== "}") at++;
    }
  };
  const readBlock = (path: readonly string[], depth: number): void => {
    if (depth > DEEPEST) throw new Error(`it is more than ${DEEPEST} deep`);
    settings.push({ path, value: undefined });
    at++;
    readMembers(path, depth);
    if (tokens[at++] !== "}") throw new Error("a block does not end");
  };
  readMembers([], 0);
  if (at < tokens.length) throw new Error("a `}` closes nothing");
  return settings;
}

/**
 * The settings of a `.tf`, `.tofu` or `.tfvars` file, or of its `.json` twin, in the order in which they stand.
 * A block, and a value that is computed, has no `value`. A reference such as `a.b` is given as it is written.
 */
export const moduleSettingsOf = (name: string, text: string): Setting[] =>
  name.endsWith(".json") ? settingsOf(text, DEEPEST) : outlineOf(tokensOf(text));
