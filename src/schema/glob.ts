/** Whether a type name matches a pattern in which `*` stands for any run of characters. */
export const matchesGlob = (glob: string, name: string): boolean =>
  glob.includes("*") ? matchesParts(glob.split("*"), name) : glob === name;

/** The same, for a pattern that has been split at its wildcards. */
export function matchesParts([head = "", ...parts]: readonly string[], name: string): boolean {
  const tail = parts.pop();
  if (tail === undefined) return name === head;
  if (!name.startsWith(head)) return false;
  let from = head.length;
  for (const part of parts) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.length - tail.length >= from && name.endsWith(tail);
}

/** Whether a provider's `only` admits a type. With no globs it admits all. */
export const isAdmitted = (only: readonly string[], type: string): boolean =>
  only.length === 0 || only.some((glob) => matchesGlob(glob, type));
