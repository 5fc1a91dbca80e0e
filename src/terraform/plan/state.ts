// The one parser of a state file of version 4, as internal/states/statefile/version4.go writes it.
import { afterBanner, isJsonObject, jsonAt, parseJson, valueOfJson } from "../../check/json-input.js";
import { UserError } from "../../errors/user-error.js";
import type { Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";

/** An attribute's name, or a key or position with its type. */
interface StoredStep {
  readonly value: string | { readonly value: string | number };
}

interface StoredResource {
  readonly module?: string;
  readonly mode: string;
  readonly type: string;
  readonly name: string;
  readonly instances?: readonly {
    readonly index_key?: string | number;
    readonly deposed?: string;
    readonly attributes?: unknown;
    readonly dependencies?: readonly string[];
    readonly sensitive_attributes?: readonly (readonly StoredStep[])[];
  }[];
}

export interface StoredObject {
  readonly address: string;
  readonly type: string;
  readonly old: Value;
  readonly isDeposed: boolean;
  readonly sensitive: readonly Path[];
  readonly dependencies: readonly string[];
}

/** A key as an address has it, by `toHCLQuotedString` in internal/addrs/instance_key.go. */
function keyText(key: string | number | undefined): string {
  if (typeof key !== "string") return key === undefined ? "" : `[${key}]`;
  const escaped = key.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    if (/["\\\n\r\t]/.test(character)) return JSON.stringify(character).slice(1, -1);
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
  return `["${escaped.replace(/([$%])\{/g, "$1$1{")}"]`;
}

const pathOf = (steps: readonly StoredStep[]): Path =>
  steps.map(({ value }) => (typeof value === "string" ? value : value.value));

export interface State {
  readonly objects: readonly StoredObject[];
  readonly dataSources: readonly StoredObject[];
  /** Also those with no instance, as under `count = 0`. */
  readonly blocks: readonly Pick<StoredResource, "mode" | "type">[];
}

function objectsOf({ module, mode, type, name, instances = [] }: StoredResource): StoredObject[] {
  const block = [module, mode === "data" && mode, type, name].filter(Boolean).join(".");
  return instances.map(({ index_key, deposed, attributes, dependencies = [], sensitive_attributes = [] }) => ({
    address: block + keyText(index_key),
    type,
    old: valueOfJson(attributes),
    isDeposed: Boolean(deposed),
    sensitive: sensitive_attributes.map(pathOf),
    dependencies,
  }));
}

function isResource(json: unknown): json is StoredResource {
  const instances = jsonAt(json, "instances") ?? [];
  const isNamed = ["mode", "type"].every((key) => typeof jsonAt(json, key) === "string");
  return isNamed && Array.isArray(instances) && instances.every(isJsonObject);
}

/** The state, or why the text is none. `name` is how a message names it. */
export function parseState(text: string, name: string): State | UserError {
  const json = parseJson(afterBanner(text));
  if (jsonAt(json, "encrypted_data") !== undefined) return new UserError(`${name} is encrypted.`);
  const resources = jsonAt(json, "resources");
  if ((jsonAt(json, "version") ?? 4) !== 4 || !Array.isArray(resources) || !resources.every(isResource))
    return new UserError(`${name} is not a whole state of version 4.`);
  const ofMode = (mode: string): StoredObject[] => resources.filter((each) => each.mode === mode).flatMap(objectsOf);
  return { objects: ofMode("managed"), dataSources: ofMode("data"), blocks: resources };
}
