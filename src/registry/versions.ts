import compare from "semver/functions/compare.js";
import parse from "semver/functions/parse.js";
import { UserError } from "../errors/user-error.js";

interface Term {
  readonly operator: string;
  /** With the parts left out filled with zeros. */
  readonly version: string;
  /** For `~>`: the start that a version must share, such as `1.` or `1.2.`. */
  readonly series: string;
}

const LONGEST_CONSTRAINT = 1024;
const TERM = /^(=|!=|>=|<=|>|<|~>)?\s*v?(\d+)(?:\.(\d+))?(?:\.(\d+))?([-+][\w.+-]+)?$/;

/** Whether this is one full version, such as `1.2.3` or `2.0.0-rc.1`. Such text is safe as a folder name. */
export function isVersion(text: string): boolean {
  return /^\d[\w.+-]*$/.test(text) && parse(text) !== null;
}

export function isStable(version: string): boolean {
  return parse(version)?.prerelease.length === 0;
}

/** Orders versions from old to new, for `sort`. */
export function compareVersions(a: string, b: string): number {
  const bad = [a, b].find((text) => !isVersion(text));
  if (bad !== undefined)
    throw new UserError(`\`${bad}\` is not a version. Write all three numbers, such as \`1.2.0\`.`);
  return compare(a, b);
}

function parseConstraint(constraint: string): Term[] {
  if (constraint.length > LONGEST_CONSTRAINT) {
    throw new UserError(`a version constraint may be at most ${LONGEST_CONSTRAINT} characters long.`);
  }
  if (constraint.trim() === "") return [];
  return constraint.split(",").map((text) => {
    const [, operator = "=", major, minor, patch, suffix = ""] = TERM.exec(text.trim()) ?? [];
    const numbers = [major, minor ?? 0, patch ?? 0].map(Number);
    const version = numbers.join(".") + suffix;
    if (!isVersion(version)) {
      throw new UserError(
        `\`${constraint}\` is not a version constraint. Write it as in Terraform: \`1.2.3\`, \`~> 1.2\` or \`>= 1.2, < 2, != 1.4.0\`.`,
      );
    }
    return { operator, version, series: `${numbers.slice(0, patch === undefined ? 1 : 2).join(".")}.` };
  });
}

/** Throws unless this is a valid constraint. */
export function checkConstraint(constraint: string): void {
  parseConstraint(constraint);
}

function meets(version: string, term: Term): boolean {
  const order = compareVersions(version, term.version);
  const same = term.version.includes("+") ? version === term.version : order === 0;
  switch (term.operator) {
    case "=":
      return same;
    case "!=":
      return !same;
    case "~>":
      return order >= 0 && version.startsWith(term.series);
    default:
      return term.operator.includes(order < 0 ? "<" : order > 0 ? ">" : "=");
  }
}

/** Terraform's reading of a constraint: every term holds, and a prerelease is named exactly. Empty means any. */
export function satisfies(version: string, constraint: string): boolean {
  const terms = parseConstraint(constraint);
  const wanted = isStable(version) || terms.some((term) => term.operator === "=");
  return wanted && terms.every((term) => meets(version, term));
}
