import { deprecation } from "../properties.js";

export const HEADER = "// Written by Spandrel. `spandrel install` overwrites this file.\n";

const RESERVED_WORDS = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public
  return static super switch this throw true try typeof undefined var void while with yield`.split(/\s+/),
);

export const isReservedWord = (name: string): boolean => RESERVED_WORDS.has(name);

/** Any name as a property key. */
export const key = (name: string): string => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));

/** The nearest thing to a name that a parameter may be called. */
export function identifier(name: string): string {
  const plain = name.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_");
  return isReservedWord(plain) ? `${plain}_` : plain;
}

/** Provider text, which may neither end a comment nor start a tag in it. */
export const commentText = (text: string): string =>
  text
    .trim()
    .replaceAll("*/", "*\\/")
    .replace(/(?<![\w\\])@/g, "\\@");

/** A doc comment with its line end, or nothing. `tags` are written as they are. */
export function docComment(indent: string, text: string, deprecated?: string, tags: readonly string[] = []): string {
  const reason = deprecation(deprecated);
  const parts = [commentText(text), ...tags, reason ? `@deprecated ${commentText(reason)}` : ""].filter(Boolean);
  if (parts.length === 0) return "";
  const lines = parts.join("\n").split(/\r\n|[\n\r\u2028\u2029]/);
  if (lines.length === 1) return `${indent}/** ${lines[0]} */\n`;
  return `${indent}/**\n${lines.map((line) => `${`${indent} * ${line}`.trimEnd()}\n`).join("")}${indent} */\n`;
}
