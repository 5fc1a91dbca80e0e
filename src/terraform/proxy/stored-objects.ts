// What the state tells a run whose plan nobody sees: an object's address, for the summary alone, and its values from
// before the refresh.
import { secretsIn } from "../../check/redact.js";
import { UserError } from "../../errors/user-error.js";
import type { Entry } from "../../gate/journal.js";
import { childAt, type Value, valueAt } from "../../values/value.js";
import { runAside } from "../exec/aside.js";
import { pullState, readStateFile } from "../exec/read-state.js";
import type { Mode } from "../exec/session.js";
import { withoutKeys } from "../plan/configuration.js";
import { objectKey } from "../plan/object-key.js";
import type { StoredObject } from "../plan/state.js";

interface Dependent {
  readonly address: string;
  readonly type: string;
  readonly old: Value;
}

interface Found extends Pick<Entry, "address" | "id"> {
  readonly dependents?: readonly Dependent[] | undefined;
  /** Only where the refresh has changed the object. It holds secrets, so it is not for the journal. */
  readonly stored?: Value | undefined;
}

export type FindStored = (type: string, prior: Value) => Found;

/** The engine writes no state while it plans. If it cannot be read, the summary goes without addresses. */
async function storedObjects(
  { program, stateFile }: Mode & { kind: "alone" },
  env: NodeJS.ProcessEnv,
): Promise<readonly StoredObject[]> {
  const state = stateFile
    ? await readStateFile(stateFile)
    : program && (await pullState(program, (args) => runAside({ program, args, env })));
  return !state || state instanceof UserError ? [] : state.objects;
}

export async function readStoredObjects(mode: Mode & { kind: "alone" }, env: NodeJS.ProcessEnv): Promise<FindStored> {
  const index = new Map<string, Found[]>();
  const dependentsOf = new Map<string, Dependent[]>();
  for (const { address, type, old, isDeposed, sensitive, dependencies } of await storedObjects(mode, env)) {
    if (isDeposed) continue;
    for (const block of dependencies) {
      const dependents = dependentsOf.get(block) ?? [];
      dependents.push({ address, type, old });
      dependentsOf.set(block, dependents);
    }
    const id = childAt(old, "id");
    const { isSecret } = secretsIn(sensitive.map((path) => valueAt(old, path)));
    const found = { address, id: typeof id === "string" && !isSecret(id) ? id : undefined, stored: old };
    for (const key of [objectKey(type, old), ...(typeof id === "string" ? [`${type} ${id}`] : [])])
      index.set(key, [...(index.get(key)?.slice(0, 1) ?? []), found]);
  }
  // A refresh may have changed anything but the ID.
  return (type, prior) => {
    const unchanged = index.get(objectKey(type, prior));
    const [found, twin] = unchanged ?? index.get(`${type} ${childAt(prior, "id")}`) ?? [];
    if (!found || twin) return {};
    const dependents = dependentsOf.get(withoutKeys(found.address ?? ""));
    return { ...found, dependents, stored: unchanged ? undefined : found.stored };
  };
}
