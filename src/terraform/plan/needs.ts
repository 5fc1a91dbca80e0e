// What an engine needs of the providers to show a saved plan, and to apply it.
import { itemsAt, jsonAt } from "../../check/json-input.js";
import type { EngineName } from "../exec/programs.js";
import type { Archive } from "./archive.js";

/** A larger file is not searched, and its plan is left to the providers. */
const MOST_BYTES = 256 * 1024 ** 2;

const filesIn = (archive: Archive, prefix: string): Buffer[] =>
  [...archive].flatMap(([name, content]) => (name.startsWith(prefix) ? [content] : []));

/**
 * Every word of the configuration, and every type in the two states. Too many do no harm, and an engine that lacks the
 * schema of a type stops with an error (internal/command/jsonplan, jsonstate and jsonconfig).
 */
export function typeNamesIn(archive: Archive): Set<string> | undefined {
  if ([...archive.values()].some(({ length }) => length > MOST_BYTES)) return undefined;
  const names = new Set<string>();
  for (const [prefix, pattern] of [
    ["tfconfig/", /([\w-]+)/g],
    ["tfstate", /"type":\s*"([\w-]+)"/g],
  ] as const)
    for (const file of filesIn(archive, prefix))
      for (const [, name = ""] of file.toString("latin1").matchAll(pattern)) names.add(name);
  return names;
}

/**
 * The releases that leave an unchanged resource out of the apply, with its provider (transform_diff.go). A later
 * Terraform also warns of a provider that it has not started itself.
 */
const KNOWN_RELEASES: Record<EngineName, RegExp> = {
  tofu: /^1\.([6-9]|1[01])\.\d+$/,
  terraform: /^1\.([5-9]|1[0-5])\.\d+$/,
};

/**
 * The apply evaluates these again, with a provider: its functions, which a template may call too, and an `ephemeral`
 * block. `ephemeral = true` only marks a variable.
 */
const CALLS_PROVIDER = /provider\s*::|template(file|string)|\bephemeral\b(?!"?\s*[=:]\s*true)/;

function isUnchanged(entry: unknown): boolean {
  const change = jsonAt(entry, "change");
  return String(jsonAt(change, "actions")) === "no-op" && jsonAt(change, "importing") === undefined;
}

/** The conditions of a resource and a `check` block are evaluated with a provider. */
const needsNoProvider = (check: unknown): boolean =>
  ["var", "output_value"].includes(String(jsonAt(jsonAt(check, "address"), "kind")));

/** Whether the apply only writes the state, with the drift that the plan has found. */
export const mayOnlyStoreState = (engine: EngineName, archive: Archive, json: unknown): boolean =>
  KNOWN_RELEASES[engine].test(String(jsonAt(json, "terraform_version"))) &&
  itemsAt(json, "resource_changes").every(isUnchanged) &&
  itemsAt(json, "checks").every(needsNoProvider) &&
  ["action_invocations", "deferred_changes", "deferred_action_invocations"].every(
    (key) => itemsAt(json, key).length === 0,
  ) &&
  !filesIn(archive, "tfconfig/").some((file) => CALLS_PROVIDER.test(file.toString("latin1")));
