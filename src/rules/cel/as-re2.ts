// Spells one of JavaScript's patterns in RE2's syntax, with the same meaning. RE2 reads a text once, whatever the pattern.
import type { AST } from "@eslint-community/regexpp";

const char = (code: number): string => `\\x{${code.toString(16)}}`;

/** JavaScript's `\s`, and all that it leaves out. RE2's own has only five of ASCII's. */
const SPACE = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NOT_SPACE =
  String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
  String.raw`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;

const notInRe2 = ({ raw }: AST.Node): Error => new Error(`RE2 has nothing that means ${raw}`);

/** As it stands between the brackets of a class. */
function member(node: AST.Node): string {
  if (node.type === "Character") return char(node.value);
  if (node.type === "CharacterClassRange") return `${char(node.min.value)}-${char(node.max.value)}`;
  // `\p{…}` goes by each matcher's own version of Unicode.
  if (node.type !== "CharacterSet" || node.kind === "property" || node.kind === "any") throw notInRe2(node);
  return node.kind !== "space" ? node.raw : node.negate ? NOT_SPACE : SPACE;
}

/** It throws if there is no such spelling, as for a lookahead or a backreference. */
export function asRe2(node: AST.Pattern | AST.Element): string {
  switch (node.type) {
    case "Pattern":
    case "Group":
    case "CapturingGroup":
      return `(?:${node.alternatives.map(({ elements }) => elements.map(asRe2).join("")).join("|")})`;
    case "Quantifier":
      return `(?:${asRe2(node.element)}){${node.min},${Number.isFinite(node.max) ? node.max : ""}}`;
    case "Assertion":
      if ("alternatives" in node) throw notInRe2(node);
      return node.raw;
    case "CharacterClass":
      // RE2 reads the `]` of `[]` and `[^]` as a member.
      if (node.elements.length === 0) throw notInRe2(node);
      return `[${node.negate ? "^" : ""}${node.elements.map(member).join("")}]`;
    default:
      return node.raw === "." ? String.raw`[^\n\r\x{2028}\x{2029}]` : `[${member(node)}]`;
  }
}
