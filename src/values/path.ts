import { UserError } from "../errors/user-error.js";

/** An attribute name or map key, or a position in a list, tuple or set. */
export type Step = string | number;
export type Path = readonly Step[];

/** The wildcard of a pattern: any one key or position. */
export const ANY: unique symbol = Symbol("*");
export type Pattern = readonly (Step | typeof ANY)[];

export const MAX_PATH_LENGTH = 4096;

const PLAIN_NAME = /^[A-Za-z_][A-Za-z0-9_]*$/;

/** A last backslash would escape a closing quote, so such a key can only stand bare. */
const BARE_ONLY = /^[^.[\]]*\\$/;

/** Pulumi's syntax, which this is, has no way to write a key that ends in a backslash and also needs quotes. */
export const isWritable = (step: Pattern[number]): boolean =>
  typeof step !== "string" || !step.endsWith("\\") || BARE_ONLY.test(step);

/** Writes `a.b[0]["x.y"]`, which both Terraform users and the Pulumi engine read. */
export function formatPath(path: Pattern): string {
  return path
    .map((step, index) => {
      if (typeof step === "number") return `[${step}]`;
      if (step !== ANY && !PLAIN_NAME.test(step) && !BARE_ONLY.test(step)) return `["${step.replaceAll('"', '\\"')}"]`;
      return `${index > 0 ? "." : ""}${step === ANY ? "*" : step}`;
    })
    .join("");
}

/** Reads `a.b`, `a[0].b`, `tags["x.y"]`, `a.*` and `a[*]`. A quoted `"*"` is an ordinary key. */
export function parsePattern(text: string): Pattern {
  if (text.length > MAX_PATH_LENGTH) throw new UserError(`a path may have at most ${MAX_PATH_LENGTH} characters`);
  const token = /(^|\.)([^.[\]]+)|\.?\[(?:(\d{1,9})|(\*)|"((?:\\"|\\(?!")|[^"\\])*)")\]/y;
  const steps: (Step | typeof ANY)[] = [];
  do {
    const at = token.lastIndex;
    const match = text.startsWith(".") ? null : token.exec(text);
    if (!match) throw new UserError(`\`${text}\` is not a path: cannot read it from character ${at + 1}`);
    const [, , name, index, star, quoted] = match;
    if (star !== undefined || name === "*") steps.push(ANY);
    else steps.push(name ?? quoted?.replaceAll('\\"', '"') ?? Number(index));
  } while (token.lastIndex < text.length);
  return steps;
}

/** Whether `path` is `prefix` or lies below it. */
export function startsWith(path: Path, prefix: Pattern): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === ANY || step === path[index]);
}

/** Whether one path is the other, or lies below it. */
export const overlap = (a: Path, b: Path): boolean => startsWith(a, b) || startsWith(b, a);

export const distinct = (paths: readonly Path[]): Path[] => [
  ...new Map(paths.map((path) => [formatPath(path), path])).values(),
];
