// One operation in Pulumi's own names.
import type { Cause } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import type { ResourceChange } from "../../policy/model.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { changesBetween } from "../../values/changes.js";
import { ANY, distinct, overlap, type Path, type Pattern, parsePattern, startsWith } from "../../values/path.js";
import type { Operation } from "./operations.js";
import { isBridged } from "./plugins.js";
import { secretPaths, toValue, visibleProperties } from "./properties.js";

export interface Edit extends Pick<ResourceChange, "action" | "changed" | "forcing"> {
  readonly old: PropertyMap;
  /** Undefined for a delete. */
  readonly new: PropertyMap | undefined;
  readonly cause: Cause;
}

/** A name that cannot be read as a path stands for itself. */
function readPattern(text: string): Pattern {
  try {
    return parsePattern(text);
  } catch (error) {
    if (error instanceof UserError) return [text];
    throw error;
  }
}

const readPath = (text: string): Path => readPattern(text).map((step) => (step === ANY ? "*" : step));

/** The paths that the engine reports as changed, and those for which it replaces. */
function reportedIn({ step }: Operation, isProperty: (name: string) => boolean): [changed: Path[], forcing: Path[]] {
  const detailed = step.detailedDiff.map(([path, kind]) => ({ path: readPath(path), kind }));
  const replacing = detailed.filter(({ kind }) => kind.endsWith("-replace")).map(({ path }) => path);
  // The engine gives `id` for `--replace` and `provider` for a change of provider (step_generator.go).
  const besides = (names: readonly string[], paths: readonly Path[]): Path[] =>
    names
      .filter((name) => (name !== "id" && name !== "provider" && !name.startsWith("#")) || isProperty(name))
      .map((name) => (isProperty(name) ? [name] : readPath(name)))
      .filter((path) => !paths.some((other) => overlap(path, other)));
  const changed = detailed.map(({ path }) => path).filter(([name]) => !String(name).startsWith("#"));
  const forcing = replacing.filter((path) => changed.includes(path));
  return [
    [...changed, ...besides(step.diffs, changed)],
    [...forcing, ...besides(step.keys, forcing)],
  ];
}

/** `isWatched` says that a plugin of Spandrel's holds the rules against this resource too, and sees its secrets. */
export function editOf(operation: Operation, isWatched: boolean): Edit {
  const { kind, step, old: state } = operation;
  const before = visibleProperties(state.inputs);
  const old = new Map([["id", state.id ?? null], ...before, ...visibleProperties(state.outputs)]);
  const unchanged = { old, changed: [], forcing: [] };
  if (kind === "same") return { ...unchanged, new: old, action: "change", cause: "unknown" };
  if (kind === "delete" || kind === "pending-delete")
    return { ...unchanged, new: undefined, action: "delete", cause: kind === "delete" ? "removed" : "unknown" };

  const after = visibleProperties(step.new?.inputs);
  const [reported, forcing] = reportedIn(operation, (name) => before.has(name) || after.has(name));
  const edited = changesBetween(toValue(before, "[secret]"), toValue(after, "[secret]")).map(({ path }) => path);
  const masked = [...secretPaths(after), ...(isWatched ? [] : secretPaths(before))];
  // A provider may name only the top of what changed. Whether a secret below it did is never shown.
  const leavesOf = (path: Path): Path[] => {
    const below = [...edited, ...masked].filter((leaf) => startsWith(leaf, path));
    return below.length > 0 ? below : [path];
  };
  const changed = distinct(
    reported.length > 0
      ? reported.flatMap(leavesOf)
      : [...edited, ...masked.filter((path) => !isWatched || forcing.some((other) => overlap(path, other)))],
  );

  const planned = visibleProperties(step.new?.outputs);
  const names = new Set([...changed, ...edited].map(([name]) => String(name)));
  const now = new Map([...old, ...[...names].map((name) => [name, after.get(name) ?? null] as const), ...planned]);
  const edit = { old, new: now, changed, forcing };
  if (kind === "update" || operation.deletion === "stays")
    return { ...edit, forcing: [], action: "change", cause: "unknown" };
  const isTainted = state.taint || Boolean(state.initErrors?.length);
  // The bridge replaces what it failed to create whatever has changed, as Terraform does.
  if (forcing.length === 0 && state.initErrors?.length && isBridged(state))
    return { ...unchanged, new: undefined, action: "delete", cause: "tainted" };
  // The engine gives a key for what the user asks for, and none for what it deletes ahead of a resource that it depends on.
  const unforced = isTainted ? "tainted" : step.keys.length > 0 ? "requested" : "unknown";
  if (forcing.length === 0) return { ...edit, action: "requested", cause: unforced };
  const patterns = (step.new?.replaceOnChanges ?? state.replaceOnChanges ?? []).map(readPattern);
  const isRequested = forcing.every((path) => patterns.some((pattern) => startsWith(path, pattern)));
  return { ...edit, action: "change", cause: isRequested ? "requested" : "change" };
}
