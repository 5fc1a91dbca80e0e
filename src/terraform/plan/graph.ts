// The output of `graph`, in Graphviz's language. Unlike a plan's JSON, it has what depends on what through a local value,
// a `dynamic` block or a provider's settings. It names blocks, without keys.
import { groupBy } from "../../check/group.js";

const NODE = String.raw`"((?:[^"\\]|\\.)*)"`;
const EDGE = new RegExp(`${NODE} -> ${NODE}`, "g");

/** OpenTofu, and Terraform before 1.7, write `[root] a.b (expand)` for `a.b`. */
const nameOf = (node = ""): string => node.replace(/^\[root\] /, "").replace(/ \(expand\)$/, "");

/** Every block that depends on one of these, however indirectly. */
export function dependentsIn(graph: string, blocks: Iterable<string>): Set<string> {
  const edges = Array.from(graph.matchAll(EDGE), ([, from, to]) => ({ from: nameOf(from), to: nameOf(to) }));
  const into = groupBy(edges, ({ to }) => [to]);
  const found = new Set([...blocks].flatMap((block) => into.get(block)?.map(({ from }) => from) ?? []));
  for (const block of found) for (const { from } of into.get(block) ?? []) found.add(from);
  return found;
}
