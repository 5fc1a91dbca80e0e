// Reads the output of `show -json PLAN`, which internal/command/jsonplan writes in OpenTofu.

import { isDeepStrictEqual } from "node:util";
import { checkDepth, isJsonObject, type JsonObject, jsonAt, valueOfJson } from "../../check/json-input.js";
import type { Cause, Plan, PlannedCreate, PlannedResource } from "../../check/plan.js";
import { MAKE_A_PLAN } from "../../check/plan-file.js";
import { UserError } from "../../errors/user-error.js";
import { equal } from "../../values/equality.js";
import type { Path, Step } from "../../values/path.js";
import { childAt, isObject, isWhollyKnown, objectOf, type Value } from "../../values/value.js";
import { type ResourceConfig, readConfiguration, withoutKeys } from "./configuration.js";
import { findEdits } from "./edits.js";
import { withImportsAsMoves } from "./imports.js";
import { referencesOf } from "./origins.js";
import { asShown, isRedacted, withSecretsHidden } from "./redacted.js";
import { lacksMarks, withAllSensitive } from "./releases.js";

const ACTIONS = ["no-op", "create", "read", "update", "delete", "forget"];

/** One entry of `resource_changes`. */
interface Shown extends JsonObject {
  readonly address: string;
  readonly type: string;
  readonly change: JsonObject & { readonly actions: readonly string[] };
}

const textAt = (json: unknown, key: string): string | undefined => {
  const value = jsonAt(json, key);
  return typeof value === "string" ? value : undefined;
};

function listAt(json: unknown, key: string): readonly unknown[] {
  const value = jsonAt(json, key);
  return Array.isArray(value) ? value : [];
}

const isManaged = (entry: unknown): boolean => !["data", "ephemeral"].includes(textAt(entry, "mode") ?? "");

function flawOf(entry: unknown): string | undefined {
  if (!textAt(entry, "address") || !textAt(entry, "type")) return "has no address or no type";
  const change = jsonAt(entry, "change");
  const actions = listAt(change, "actions");
  if (actions.length === 0) return "has no actions";
  if (!isManaged(entry)) return undefined;
  if (actions.some((action) => !ACTIONS.includes(String(action)))) return "has an action that Spandrel does not know";
  if (actions.includes("update") && !isJsonObject(jsonAt(change, "after"))) return "lacks the values after the change";
  const needsOld = actions.includes("delete") || actions.includes("update");
  return needsOld && !isJsonObject(jsonAt(change, "before")) ? "lacks the values before the change" : undefined;
}

/** A file that is taken for a plan by mistake would pass as one with no deletes. */
function shownChanges(json: unknown, name: string): readonly Shown[] {
  const refusal = (what: string): UserError => new UserError(`${name} ${what}.\n  Make a plan with ${MAKE_A_PLAN}.`);
  const version = textAt(json, "format_version");
  const changes = jsonAt(json, "resource_changes");
  if (jsonAt(json, "errored") === true) throw refusal("is a plan that failed, so it may lack deletes. Mend that first");
  if (version === undefined || (changes === undefined && !isJsonObject(jsonAt(json, "planned_values")))) {
    const isState = jsonAt(json, "lineage") !== undefined || (version && jsonAt(json, "values") !== undefined);
    throw refusal(isState ? "is a state, not a plan" : "is not a plan");
  }
  if (!/^[01]\./.test(version))
    throw new UserError(`${name} is in a newer format than this Spandrel reads, which is 1.x. Upgrade Spandrel.`);
  if (changes === undefined) {
    const planned = jsonAt(jsonAt(json, "planned_values"), "root_module");
    // `planned_values` is made from the changes (marshalPlannedValues), so it cannot have what they lack.
    if (resourcesIn(planned).some(isManaged)) throw refusal("is not a whole plan: it has no `resource_changes`");
    return [];
  }
  if (!Array.isArray(changes)) throw refusal("is not a whole plan: `resource_changes` is not a list");
  for (const [index, entry] of changes.entries()) {
    const flaw = flawOf(entry);
    if (flaw) throw refusal(`is not a plan that can be checked: resource_changes[${index}] ${flaw}`);
  }
  return changes;
}

function resourcesIn(root: unknown): unknown[] {
  const modules = [root];
  for (const module of modules) for (const child of listAt(module, "child_modules")) modules.push(child);
  return modules.flatMap((module) => listAt(module, "resources"));
}

/** The paths at which `before_sensitive` or its like holds `true`. */
function markedPaths(marks: unknown, path: Path = [], found: Path[] = []): Path[] {
  if (marks === true) found.push(path);
  if (typeof marks !== "object" || marks === null) return found;
  checkDepth(path.length);
  for (const [step, mark] of Array.isArray(marks) ? marks.entries() : Object.entries(marks))
    markedPaths(mark, [...path, step], found);
  return found;
}

/** A step into a set is the member itself, which may be secret, so the path ends at the set. */
function forcedPath(steps: unknown, before: Value, after: Value): Path {
  const path: Step[] = [];
  let sides = [before, after];
  for (const step of Array.isArray(steps) ? steps : []) {
    if (typeof step !== "number" && (typeof step !== "string" || !sides.some(isObject))) break;
    path.push(step);
    sides = sides.map((side) => childAt(side, step));
  }
  return path;
}

function causeOf({ action_reason: reason, change: { actions } }: Shown, forcing: readonly Path[]): Cause | undefined {
  if (!actions.includes("delete")) return undefined;
  if (reason === "replace_because_tainted") return "tainted";
  if (reason === "replace_by_request" || reason === "replace_by_triggers") return "requested";
  if (reason === "replace_because_cannot_update" || forcing.length > 0) return "change";
  return String(reason).startsWith("delete_because_") ? "removed" : "unknown";
}

const MODULE_CALL = /module\.[^.[]+(?:\[(?:\d+|"(?:[^"\\]|\\.)*")\])?\./gy;

/** The module instances that an address lies in, outermost first: `module.a[0].`, then `module.a[0].module.b.`. */
const modulesOf = (address: string): string[] =>
  Array.from(address.matchAll(MODULE_CALL), (match) => address.slice(0, match.index + match[0].length));

/**
 * `depends_on` names blocks, without keys. One instance of a module cannot refer to another, so the keys of the
 * modules that both sides lie in are put back.
 */
function dependenciesOf(address: string, stored: unknown): string[] {
  const modules = modulesOf(address).map((module) => [module, withoutKeys(module)] as const);
  return listAt(stored, "depends_on").map((dependency) => {
    const block = String(dependency);
    const [module = "", bare = ""] = modules.findLast(([, prefix]) => block.startsWith(prefix)) ?? [];
    return module + block.slice(bare.length);
  });
}

const namesOf = (address: string): string[] =>
  ["", ...modulesOf(address)].map((module) => module + withoutKeys(address.slice(module.length)));

/** It shares each unchanged attribute with `old`. */
function afterOf({ change: { before, after, after_unknown: unknown } }: Shown, old: Value): Value {
  const names = new Set([after, unknown].flatMap((side) => (isJsonObject(side) ? Object.keys(side) : [])));
  return objectOf(
    Array.from(names, (name) => {
      const [json, marks] = [jsonAt(after, name), jsonAt(unknown, name)];
      const isSame = markedPaths(marks).length === 0 && isDeepStrictEqual(jsonAt(before, name), json);
      return [name, isSame ? childAt(old, name) : valueOfJson(json, marks)];
    }),
  );
}

function resourceOf(shown: Shown, stored: unknown, config: ResourceConfig | undefined): PlannedResource {
  const { address, type, change } = shown;
  const previousAddress = textAt(shown, "previous_address");
  const old = valueOfJson(change.before);
  const [isUpdate, isReplacement] = [change.actions.includes("update"), change.actions.includes("create")];
  const after = isUpdate || isReplacement ? afterOf(shown, old) : old;
  const paths = listAt(change, "replace_paths").map((steps) => forcedPath(steps, old, after));
  const cause = causeOf(shown, paths);
  const forcing = cause === undefined ? [] : paths;
  const isGone = cause !== undefined && !isReplacement;
  // The provider plans a tainted object as a create, so no rule with `change` sees it.
  const isCompared = (isUpdate || isReplacement) && cause !== "tainted";
  const { target, edits, computed } = isCompared
    ? findEdits({ before: old, after, forcing: paths, isReplacement, config })
    : { target: after, edits: [], computed: [] };
  // Only without `replace_paths` and a cause may any change be behind a replacement.
  const isUnexplained = forcing.length === 0 && (cause === "change" || cause === "unknown");
  const sensitive = markedPaths(change.after_sensitive, [], markedPaths(change.before_sensitive));
  const id = childAt(old, "id");
  return {
    change: {
      address,
      previousAddress,
      ...(previousAddress && { previousType: withoutKeys(previousAddress).split(".").at(-2) }),
      type,
      old,
      new: isGone ? null : target,
      action: isGone || cause === "tainted" ? "delete" : isUnexplained ? "requested" : "change",
      changed: edits.map(({ path }) => path),
      forcing,
      computed,
    },
    cause,
    deposed: textAt(shown, "deposed"),
    provider: textAt(shown, "provider_name"),
    id: typeof id === "string" && !sensitive.some(([name = "id"]) => name === "id") ? id : undefined,
    knownAs: [...new Set([address, previousAddress ?? address].flatMap(namesOf))],
    dependsOn: dependenciesOf(address, stored),
    sensitive,
    edits,
    losesId: isUpdate && (id === null ? !isWhollyKnown(after) : !equal(id, childAt(after, "id"))),
  };
}

/** A plan made with `-target` has no entry for the rest of the state. */
const unchanged = (stored: unknown): Shown => ({
  address: textAt(stored, "address") ?? "",
  type: textAt(stored, "type") ?? "",
  deposed: jsonAt(stored, "deposed_key"),
  provider_name: jsonAt(stored, "provider_name"),
  change: {
    actions: ["no-op"],
    before: jsonAt(stored, "values"),
    before_sensitive: jsonAt(stored, "sensitive_values"),
  },
});

/** `name` is how messages name the file. */
export function readTerraformPlan(json: unknown, name: string): Plan {
  if (lacksMarks(json)) return withAllSensitive(readShown(json, name));
  if (!isRedacted(json)) return readShown(json, name);
  const plan = readShown(asShown(json), name);
  return { ...plan, resources: plan.resources.map(withSecretsHidden) };
}

function readShown(json: unknown, name: string): Plan {
  const changes = shownChanges(json, name);
  const unsettled = changes.filter(({ change }) => change.actions.some((action) => action !== "no-op"));
  const configOf = readConfiguration(
    jsonAt(json, "configuration"),
    new Set(unsettled.map(({ address }) => withoutKeys(address))),
  );
  const keyOf = (entry: unknown, deposed: string): string => `${jsonAt(entry, "address")} ${jsonAt(entry, deposed)}`;
  const prior = resourcesIn(jsonAt(jsonAt(jsonAt(json, "prior_state"), "values"), "root_module")).filter(isManaged);
  const state = new Map(prior.map((stored) => [keyOf(stored, "deposed_key"), stored]));

  const drift = new Map(listAt(json, "resource_drift").map((entry) => [keyOf(entry, "deposed"), entry]));
  function withDrift(resource: PlannedResource, key: string): PlannedResource {
    const before = jsonAt(jsonAt(drift.get(key), "change"), "before");
    return isJsonObject(before)
      ? { ...resource, change: { ...resource.change, stored: valueOfJson(before) } }
      : resource;
  }

  const resources: PlannedResource[] = [];
  const creates: PlannedCreate[] = [];
  for (const shown of changes.filter(isManaged)) {
    const { address, type, change } = shown;
    const key = keyOf(shown, "deposed");
    if (change.actions.join() === "create")
      creates.push({
        address,
        type,
        new: valueOfJson(change.after, change.after_unknown),
        sensitive: markedPaths(change.after_sensitive),
      });
    else resources.push(withDrift(resourceOf(shown, state.get(key), configOf(withoutKeys(address))), key));
    state.delete(key);
  }
  // A plan made with `-refresh-only` has no changes, and lists its moves as drift.
  for (const [key, stored] of state) {
    const shown = { ...unchanged(stored), previous_address: jsonAt(drift.get(key), "previous_address") };
    resources.push(withDrift(resourceOf(shown, stored, undefined), key));
  }

  const deferred = listAt(json, "deferred_changes").length;
  const warnings =
    deferred > 0 ? [`${name} defers ${deferred} of its changes to a later plan. Check that one too.`] : [];
  const identities = new Map([
    ...prior.map((stored) => [jsonAt(stored, "address"), jsonAt(stored, "identity")] as const),
    ...changes.flatMap(({ address, change }) =>
      change.before_identity ? [[address, change.before_identity] as const] : [],
    ),
  ]);
  const imported = new Set(changes.flatMap(({ address, change }) => (change.importing ? address : [])));
  return {
    engine: "terraform",
    resources: withImportsAsMoves(resources, imported, identities),
    creates,
    warnings,
    ...referencesOf(json),
  };
}
