// For the summary of a run whose plan nobody sees: the addresses that the state gives its objects. Nothing is decided by them.
import { readFile } from "node:fs/promises";
import { jsonAt, parseJson, valueOfJson } from "../../check/json-input.js";
import { childAt, type Value } from "../../values/value.js";
import type { Entry } from "../exec/journal.js";
import { runAside } from "../exec/run.js";
import type { Mode } from "../exec/session.js";
import { withoutKeys } from "../plan/configuration.js";
import { objectKey } from "../plan/object-key.js";

/** Version 4, as internal/states/statefile/version4.go writes it. */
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
    readonly sensitive_attributes?: readonly (readonly { readonly value?: unknown }[])[];
  }[];
}

interface Dependent {
  readonly address: string;
  readonly type: string;
  readonly old: Value;
}

type Found = Pick<Entry, "address" | "id"> & { readonly dependents?: readonly Dependent[] | undefined };
export type FindStored = (type: string, prior: Value) => Found;

/** A key as an address has it, in which `${` and `%{` are escaped. */
const keyText = (key: string | number | undefined): string =>
  key === undefined ? "" : `[${JSON.stringify(key).replace(/([$%])\{/g, "$1$1{")}]`;

async function stateText({ program, stateFile }: Mode & { kind: "alone" }, env: NodeJS.ProcessEnv): Promise<string> {
  if (stateFile) return readFile(stateFile, "utf8").catch(() => "");
  // It takes no lock, and the engine writes no state while it plans.
  return program ? (await runAside({ program, args: ["state", "pull"], env })).stdout : "";
}

export async function readStoredObjects(mode: Mode & { kind: "alone" }, env: NodeJS.ProcessEnv): Promise<FindStored> {
  const resources = jsonAt(parseJson(await stateText(mode, env)), "resources");
  const index = new Map<string, Found[]>();
  const dependentsOf = new Map<string, Dependent[]>();
  for (const { module, mode, type, name, instances = [] } of (Array.isArray(resources)
    ? resources
    : []) as StoredResource[]) {
    for (const { index_key, deposed, attributes, dependencies = [], sensitive_attributes = [] } of mode === "managed"
      ? instances
      : []) {
      if (deposed) continue;
      const id = jsonAt(attributes, "id");
      const isShown = typeof id === "string" && !sensitive_attributes.some(([step]) => (step?.value ?? "id") === "id");
      const address = `${module ? `${module}.` : ""}${type}.${name}${keyText(index_key)}`;
      const old = valueOfJson(attributes);
      for (const block of dependencies) {
        const dependents = dependentsOf.get(block) ?? [];
        dependents.push({ address, type, old });
        dependentsOf.set(block, dependents);
      }
      for (const key of [objectKey(type, old), ...(typeof id === "string" ? [`${type} ${id}`] : [])])
        index.set(key, [...(index.get(key)?.slice(0, 1) ?? []), { address, id: isShown ? id : undefined }]);
    }
  }
  // A refresh may have changed anything but the ID.
  return (type, prior) => {
    const [found, twin] = index.get(objectKey(type, prior)) ?? index.get(`${type} ${childAt(prior, "id")}`) ?? [];
    return found && !twin ? { ...found, dependents: dependentsOf.get(withoutKeys(found.address ?? "")) } : {};
  };
}
