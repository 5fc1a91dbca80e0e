import { formatPath, type Path } from "../../values/path.js";

const isPlain = (text: string): boolean => /^[A-Za-z_][\w.]*$/.test(text);

/** The lines of `spandrel.yaml` that would have a change at these paths replace a resource. */
export function ruleThatReplaces(type: string, paths: readonly Path[]): string {
  const patterns = paths.map((path) => formatPath(path.filter((step) => typeof step === "string")));
  const changes = [...new Set(patterns)].map((text) => (isPlain(text) ? text : JSON.stringify(text)));
  return [
    "rules:",
    `  - resource: ${type}`,
    `    change: ${changes.length === 1 ? changes[0] : `[${changes.join(", ")}]`}`,
    "    then: replace",
  ].join("\n");
}
