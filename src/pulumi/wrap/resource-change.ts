// An edit and the plugin's diff of it, as the policy takes them.
import type { ResourceChange } from "../../policy/model.js";
import { overlap, type Path } from "../../values/path.js";
import { isObject, objectOf, UNKNOWN } from "../../values/value.js";
import type { Edit } from "./edit.js";
import type { PluginDiff } from "./plugin-diff.js";
import type { TypeRules } from "./type-rules.js";

const touching = (paths: readonly Path[], others: readonly Path[]): Path[] =>
  paths.filter((path) => others.some((other) => overlap(path, other)));

const apartFrom = (paths: readonly Path[], others: readonly Path[]): Path[] =>
  paths.filter((path) => !others.some((other) => overlap(path, other)));

/** Without a diff, every changed input counts. */
export const undiffedChange = (edit: Edit): ResourceChange => ({
  type: edit.type,
  address: edit.urn,
  old: edit.old,
  new: edit.new,
  action: "refused",
  stage: "plan",
  changed: edit.paths,
  forcing: [],
});

/**
 * An edit that the plugin does not report is no change: it may be another spelling of the same value. What it
 * reports without an edit is drift, which can force a replacement but brings no `replace` rule into play.
 */
export function diffedChange(edit: Edit, diff: PluginDiff): ResourceChange {
  if (diff.kind === "refused") return undiffedChange(edit);
  const changed = diff.changed ? touching(edit.paths, diff.changed) : edit.paths;
  const unexplained = apartFrom(diff.forced, edit.paths);
  const forcing = [...diff.forced, ...touching(edit.drift, unexplained)];
  // A replacement for a path that nobody edited may be down to any edit, reported or not.
  return { ...undiffedChange(edit), action: "change", changed: unexplained.length > 0 ? edit.paths : changed, forcing };
}

/** `replaceOnChanges` also matches what the plugin reports without any change to the inputs. */
export function requestedChange(edit: Edit, diff: PluginDiff): ResourceChange {
  const change = diffedChange(edit, diff);
  const reported = (diff.kind === "given" && diff.changed) || [];
  const drift = touching(edit.drift, apartFrom(reported, edit.paths));
  return { ...change, action: "requested", changed: [...change.changed, ...drift] };
}

/** The other inputs are the old ones, which the program may be about to change, so no condition may go by them. */
export function dependentChange(rules: TypeRules, edit: Edit, diff: PluginDiff): ResourceChange {
  const read = rules.propertiesRead(edit.type);
  const entries = [...(isObject(edit.new) ? edit.new.entries : []), ...read.map((name) => [name, UNKNOWN] as const)];
  const { forcing } = diffedChange(edit, diff);
  const causes = apartFrom(forcing, edit.paths).length > 0 ? edit.paths : touching(edit.paths, forcing);
  const changed = forcing.length > 0 ? causes : edit.paths;
  return {
    ...undiffedChange(edit),
    new: objectOf(entries),
    action: "dependent",
    changed,
    forcing: [...forcing, ...causes],
  };
}
