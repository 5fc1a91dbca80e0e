// The only way from a plan's paths and values to output. Conditions see sensitive values, and no reader does.
import type { PathFormat, ValueFormat } from "../policy/explain.js";
import { formatPath, type Path } from "../values/path.js";
import { childrenOf, isObject, isUnknown, itemsOf, unwrap, type Value, valueAt } from "../values/value.js";
import type { PlannedResource } from "./plan.js";

const LONGEST_VALUE = 120;
/** A shorter secret is part of too many harmless strings to be looked for inside them. */
const SHORTEST_EMBEDDED = 4;

/** Positions do not count, since a member of a set has one in the old value and another in the new. */
const agree = (a: Path, b: Path): boolean =>
  a.every((step, at) => at >= b.length || step === b[at] || (typeof step === "number" && typeof b[at] === "number"));

function collect(value: Value, strings: Set<string>, keys: Set<string>): void {
  const bare = unwrap(value);
  if (typeof bare === "string" && bare !== "") strings.add(bare);
  for (const [step, child] of childrenOf(bare)) {
    if (typeof step === "string") keys.add(step);
    collect(child, strings, keys);
  }
}

function written(value: Value): string {
  const bare = unwrap(value);
  if (typeof bare !== "object" || bare === null) return JSON.stringify(bare);
  if (isUnknown(bare)) return "(known after apply)";
  if (bare.kind === "number") return bare.text;
  if (!isObject(bare)) return `[${itemsOf(bare).map(written).join(", ")}]`;
  return `{${[...bare.entries].map(([key, item]) => `${JSON.stringify(key)}: ${written(item)}`).join(", ")}}`;
}

/** Two long values are shown from shortly before they part. */
function shortened(old: string, now: string): [string, string] {
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const from = same > LONGEST_VALUE / 2 && Math.max(old.length, now.length) > LONGEST_VALUE ? same - 20 : 0;
  const cut = (text: string): string =>
    `${from > 0 ? "…" : ""}${text.slice(from, from + LONGEST_VALUE)}${text.length > from + LONGEST_VALUE ? "…" : ""}`;
  return [cut(old), cut(now)];
}

interface Secrets {
  readonly isSecret: (text: string) => boolean;
  readonly isSecretKey: (key: string) => boolean;
}

/** Tells the copies of these sensitive values, whole or inside a longer text. */
export function secretsIn(values: readonly Value[]): Secrets {
  const [secrets, secretKeys] = [new Set<string>(), new Set<string>()];
  for (const value of values) collect(value, secrets, secretKeys);
  const embedded = [...secrets].filter((secret) => secret.length >= SHORTEST_EMBEDDED);
  const isSecret = (text: string): boolean => secrets.has(text) || embedded.some((secret) => text.includes(secret));
  return { isSecret, isSecretKey: (key) => secretKeys.has(key) || isSecret(key) };
}

export interface Redacted {
  readonly path: PathFormat;
  readonly values: ValueFormat;
  readonly id: string | undefined;
}

/** A provider's copy of a sensitive value, as in `tags_all` or `id`, has no mark of its own, and is hidden too. */
export function redacted({ change, sensitive, edits, id }: PlannedResource): Redacted {
  const { isSecret, isSecretKey } = secretsIn(
    sensitive.flatMap((path) => [valueAt(change.old, path), valueAt(change.new, path)]),
  );

  function holdsSecret(value: Value): boolean {
    const [strings, keys] = [new Set<string>(), new Set<string>()];
    collect(value, strings, keys);
    return [...strings].some(isSecret) || [...keys].some(isSecretKey);
  }

  function visiblePart(path: Path): Path {
    const marked = sensitive.filter((other) => agree(path, other)).map((other) => Math.max(other.length, 1));
    const copied = path.findIndex((step, at) => at > 0 && typeof step === "string" && isSecretKey(step));
    const end = marked.reduce((a, b) => Math.min(a, b), copied < 0 ? path.length : copied);
    return path.slice(0, end);
  }

  return {
    path: (path) => formatPath(visiblePart(path)),
    values(path) {
      if (sensitive.some((other) => agree(path, other)) || visiblePart(path).length < path.length) return undefined;
      const edit = edits?.find((each) => each.path === path);
      const [old, now] = edit ? [edit.before, edit.after] : [valueAt(change.old, path), valueAt(change.new, path)];
      if (holdsSecret(old) || holdsSecret(now) || written(old) === written(now)) return undefined;
      return shortened(written(old), written(now));
    },
    id: id === undefined || isSecret(id) ? undefined : id,
  };
}
