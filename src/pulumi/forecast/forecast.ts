// Asks the Pulumi host what the engine would ask it, so that a forecast and the next preview cannot part ways.
import { UserError } from "../../errors/user-error.js";
import { installedAs } from "../../project/install/installed.js";
import type { PropertyMap } from "../../projection/property-value.js";
import type { Upgrade } from "../../upgrade/plan-upgrade.js";
import { check } from "../bridge/check.js";
import { diff } from "../bridge/diff.js";
import { priorOf, withResource } from "../bridge/resource.js";
import { Session } from "../bridge/session.js";
import { applySettings } from "../bridge/settings.js";
import { type Exported, storedProperties } from "../state/export.js";
import { RECORD_KEY, readRecord } from "../state/record.js";
import { type Fate, type Forecast, fateOf, withDependents } from "./fate.js";

/** A provider that cannot reach its cloud may retry for an hour. */
const PATIENCE_SECONDS = 120;
/** Terraform's own limit on calls at one time. */
const PARALLELISM = 10;

export const ENCRYPTED: Fate = { kind: "unknown", reason: "its state is encrypted in this export" };

interface Stored {
  readonly resource: Exported;
  readonly inputs: PropertyMap;
  readonly outputs: PropertyMap;
}

function failure(kind: Fate["kind"], error: unknown): Fate {
  if (!(error instanceof UserError)) throw error;
  return { kind, reason: error.message };
}

/** What can be said without the provider, or else the state to ask it about. */
function examine({ before, after: { pkg } }: Upgrade, resource: Exported): Fate | Stored {
  const member = pkg.resources.get(resource.type);
  if (!member) {
    const type = before.resources.get(resource.type)?.type ?? resource.type;
    return { kind: "unreadable", reason: `${pkg.name} ${pkg.version} has no ${type}` };
  }
  try {
    const [inputs, outputs] = [storedProperties(resource.inputs), storedProperties(resource.outputs)];
    if (!inputs || !outputs) return ENCRYPTED;
    const stored = readRecord(outputs).stored.state.version;
    const readable = pkg.schema.resources.get(member.type)?.version ?? 0;
    if (stored <= readable) return { resource, inputs, outputs };
    const reason = `its state has schema version ${stored}, and ${pkg.name} ${pkg.version} reads only up to ${readable}`;
    return { kind: "unreadable", reason };
  } catch (error) {
    return failure("unknown", error);
  }
}

async function plan(session: Session, { resource: exported, inputs, outputs }: Stored): Promise<Fate> {
  let stage: Fate["kind"] = "unreadable";
  return withResource(session, await session.configured, exported.urn, [inputs], async (resource): Promise<Fate> => {
    await priorOf(resource, outputs);
    stage = "fail";
    if (exported.delete) return { kind: "same", reason: "" };
    // Without old inputs, a check takes the resource for one that is being created.
    const olds = inputs.size > 0 ? inputs : new Map([["__defaults", []]]);
    const checked = await check(resource, olds, inputs, new Uint8Array());
    if (checked.failures.length > 0) return { kind: "fail", reason: checked.failures.join("\n") };
    const request = {
      outputs,
      oldInputs: inputs,
      inputs: checked.inputs,
      ignoreChanges: exported.ignoreChanges ?? [],
    };
    return fateOf(resource, await diff(resource, request), exported);
  }).catch((error: unknown) => failure(stage, error));
}

async function patiently(answer: Promise<Fate>): Promise<Fate> {
  let timer: NodeJS.Timeout | undefined;
  const reason = `the provider gave no answer in ${PATIENCE_SECONDS} seconds`;
  const silence = new Promise<Fate>((resolve) => {
    timer = setTimeout(() => resolve({ kind: "unknown", reason }), PATIENCE_SECONDS * 1000);
  });
  return Promise.race([answer, silence]).finally(() => clearTimeout(timer));
}

/** Plans the resources of one provider instance, in a process configured as that instance was. */
async function planAll(session: Session, settings: PropertyMap, all: readonly Stored[]): Promise<Map<Exported, Fate>> {
  for (const { inputs, outputs } of all) {
    for (const [name, value] of [...inputs, ...outputs]) if (name !== RECORD_KEY) session.redactor.learn(value);
  }
  session.configure((bridge) => applySettings(session, bridge, settings));
  const ready = session.configured.then((): Fate => ({ kind: "same", reason: "" }));
  const signIn = await patiently(ready.catch((error: unknown) => failure("unknown", error)));
  const fates = new Map<Exported, Fate>();
  const queue = all.values();
  async function work(): Promise<void> {
    for (const stored of queue) {
      const { kind, reason } = signIn.kind === "unknown" ? signIn : await patiently(plan(session, stored));
      fates.set(stored.resource, { kind, reason: session.redactor.redact(reason) });
    }
  }
  await Promise.all(Array.from({ length: PARALLELISM }, work));
  return fates;
}

/** What would become of each stored resource that the upgrade touches. The provider only upgrades state and plans. */
export async function forecast(dir: string, upgrade: Upgrade, resources: readonly Exported[]): Promise<Forecast[]> {
  const { spec, entry } = upgrade.after;
  const fates = new Map<Exported, Fate>();
  const byProvider = new Map<Exported["provider"], Stored[]>();
  for (const resource of resources) {
    if (!resource.custom || resource.external || !resource.type.startsWith(`${spec.name}:`)) continue;
    const found = examine(upgrade, resource);
    if ("kind" in found) fates.set(resource, found);
    else if (!byProvider.get(resource.provider)?.push(found)) byProvider.set(resource.provider, [found]);
  }
  for (const [reference, all] of byProvider) {
    const provider = resources.find(({ urn, id }) => `${urn}::${id}` === reference);
    const settings = provider && storedProperties(provider.inputs);
    if (!settings) {
      const fate: Fate = provider ? ENCRYPTED : { kind: "unknown", reason: "its provider is not in this export" };
      for (const { resource } of all) fates.set(resource, fate);
      continue;
    }
    const session = new Session(dir, Promise.resolve(installedAs(spec, entry, upgrade.binary)), undefined);
    const planned = await planAll(session, settings, all).finally(() => session.close());
    for (const [resource, fate] of planned) fates.set(resource, fate);
  }
  return withDependents(resources, fates);
}
