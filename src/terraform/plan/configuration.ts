// What a plan's `configuration` says of a resource: which attributes are set, and whether a value can be unknown.
// The format is written by internal/command/jsonconfig in OpenTofu. It leaves out locals and `dynamic` blocks.
import { isJsonObject, jsonAt } from "../../check/json-input.js";

const KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

export const withoutKeys = (address: string): string => address.replace(KEY, "");

/** A module's configuration, and the call that gives it its variables. */
interface Module {
  readonly json: unknown;
  /** `module.a.module.b.`, or empty for the root. */
  readonly prefix: string;
  readonly caller?: { readonly module: Module; readonly call: unknown };
}

export interface ResourceConfig {
  /** By attribute, an expression; by block type, the same again for each block. */
  readonly expressions: unknown;
  mayBeUnknown(expression: unknown): boolean;
}

export const isExpression = (json: unknown): boolean =>
  isJsonObject(json) &&
  (Object.hasOwn(json, "constant_value") || Array.isArray(json.references) || Object.keys(json).length === 0);

function called(module: Module, name: string): Module {
  const call = jsonAt(jsonAt(module.json, "module_calls"), name);
  return { json: jsonAt(call, "module"), prefix: `${module.prefix}module.${name}.`, caller: { module, call } };
}

/** Looks up a resource by its address without keys. `unsettled` holds such addresses of all that have an unknown. */
export function readConfiguration(
  json: unknown,
  unsettled: ReadonlySet<string>,
): (block: string) => ResourceConfig | undefined {
  const answers = new Map<unknown, boolean>();

  function mayBeUnknown(expression: unknown, module: Module, owner: unknown): boolean {
    if (jsonAt(expression, "constant_value") !== undefined) return false;
    const references = jsonAt(expression, "references");
    // With neither, it calls a function, such as `timestamp()`.
    if (!Array.isArray(references)) return true;
    if (!answers.has(expression)) {
      answers.set(expression, true);
      const isUnknown = (reference: unknown): boolean => refersToUnknown(String(reference), module, owner);
      answers.set(expression, references.some(isUnknown));
    }
    return answers.get(expression) ?? true;
  }

  function refersToUnknown(reference: string, module: Module, owner: unknown): boolean {
    const [root = "", name = "", attribute] = withoutKeys(reference).split(".");
    if (["count", "path", "terraform", "tofu"].includes(root)) return false;
    if (root === "each") return name !== "key" && mayBeUnknown(jsonAt(owner, "for_each_expression"), module, undefined);
    if (root === "var") {
      const { caller } = module;
      const argument = jsonAt(jsonAt(caller?.call, "expressions"), name);
      return caller !== undefined && argument !== undefined && mayBeUnknown(argument, caller.module, caller.call);
    }
    if (root === "local" || root === "module" || root === "ephemeral") return true;
    return unsettled.has(`${module.prefix}${root}.${name}${root === "data" ? `.${attribute}` : ""}`);
  }

  const configs = new Map<string, ResourceConfig>();
  const modules: Module[] = [{ json: jsonAt(json, "root_module"), prefix: "" }];
  for (const module of modules) {
    const [resources, calls] = [jsonAt(module.json, "resources"), jsonAt(module.json, "module_calls")];
    for (const resource of Array.isArray(resources) ? resources : []) {
      configs.set(`${module.prefix}${jsonAt(resource, "address")}`, {
        expressions: jsonAt(resource, "expressions"),
        mayBeUnknown: (expression) => mayBeUnknown(expression, module, resource),
      });
    }
    for (const name of isJsonObject(calls) ? Object.keys(calls) : []) modules.push(called(module, name));
  }
  return (block) => configs.get(block);
}
