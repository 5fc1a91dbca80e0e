// The objects in a state file of version 4, as internal/states/statefile/version4.go writes it.
import { jsonAt, parseJson, valueOfJson } from "../../check/json-input.js";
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

/** Undefined for what is not a readable state, such as an encrypted one. */
export function objectsInState(text: string): StoredObject[] | undefined {
  // A version manager may print something first.
  const resources = jsonAt(parseJson(text.slice(Math.max(0, text.search(/^\{/m)))), "resources");
  if (!Array.isArray(resources)) return undefined;
  return (resources as StoredResource[])
    .filter(({ mode }) => mode === "managed")
    .flatMap(({ module, type, name, instances = [] }) =>
      instances.map(({ index_key, deposed, attributes, dependencies = [], sensitive_attributes = [] }) => ({
        address: `${module ? `${module}.` : ""}${type}.${name}${keyText(index_key)}`,
        type,
        old: valueOfJson(attributes),
        isDeposed: Boolean(deposed),
        sensitive: sensitive_attributes.map(pathOf),
        dependencies,
      })),
    );
}
