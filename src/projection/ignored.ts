/**
 * The input in which the generated SDK notes a resource's `ignoreChanges`, one path a line. Pulumi stores and hides
 * an input whose name starts with `__`.
 */
export const IGNORED_KEY = "__ignoreChanges";
