import { ANY, type Pattern } from "../values/path.js";

/** How many steps of `pattern` may have been used up, at each way of reading `path` to its end. */
function progress(pattern: Pattern, path: Pattern): Set<number> {
  let reached = new Set([0]);
  for (const step of path) {
    const next = new Set<number>();
    for (const at of reached) {
      const wanted = pattern[at];
      if (wanted === ANY || wanted === step) next.add(at + 1);
      // A pattern covers all below its end, and passes over the indexes that it leaves out.
      if (wanted === undefined || (typeof step === "number" && typeof wanted !== "number")) next.add(at);
    }
    reached = next;
  }
  return reached;
}

/** Whether `path` is at or below what the pattern names. A wildcard in `path` is covered only by another. */
export const covers = (pattern: Pattern, path: Pattern): boolean => progress(pattern, path).has(pattern.length);

/** Whether the pattern covers `path` or names something inside it. */
export const touches = (pattern: Pattern, path: Pattern): boolean => progress(pattern, path).size > 0;
