// What an upgrade would do to a stack. Each resource is planned after those that its inputs come from.
import { installedAs } from "../../project/install/installed.js";
import { Session } from "../../pulumi/bridge/session.js";
import { type Exported, storedProperties } from "../../pulumi/state/export.js";
import { recordOf } from "../../pulumi/state/go-bridge.js";
import { parseUrn } from "../../text/urn.js";
import type { Upgrade } from "../plan-upgrade.js";
import { changesOutputs } from "./carry.js";
import { type Changing, inRounds, nextInputs } from "./dependents.js";
import type { Forecast } from "./describe.js";
import { Instance } from "./instance.js";
import { failure, type Stored } from "./plan-resource.js";

export interface ResourceForecast extends Forecast {
  readonly resource: Exported;
}

/** Terraform's own limit on calls at one time. */
const PARALLELISM = 10;

export const ENCRYPTED: Forecast = { kind: "unknown", reason: "its state is encrypted in this export" };

/** What can be said without the provider, or else the state to ask it about. */
function examine({ before, after: { pkg } }: Upgrade, resource: Exported): Forecast | Stored {
  const member = pkg.resources.get(resource.type);
  if (!member) {
    const type = before.resources.get(resource.type)?.type ?? resource.type;
    return { kind: "unreadable", reason: `${pkg.name} ${pkg.version} has no ${type}` };
  }
  try {
    const [inputs, outputs] = [storedProperties(resource.inputs), storedProperties(resource.outputs)];
    if (!inputs || !outputs) return ENCRYPTED;
    const readable = pkg.schema.resources.get(member.type)?.version ?? 0;
    const stored = recordOf(outputs, { type: member.type, shape: member.shape, version: readable }).stored.state
      .version;
    if (stored <= readable) return { resource, inputs, outputs };
    const reason = `its state has schema version ${stored}, and ${pkg.name} ${pkg.version} reads only up to ${readable}`;
    return { kind: "unreadable", reason };
  } catch (error) {
    return failure("unknown", error);
  }
}

/** What would become of each stored resource that the upgrade touches. The provider only plans and reads. */
export async function forecast(
  dir: string,
  upgrade: Upgrade,
  resources: readonly Exported[],
): Promise<ResourceForecast[]> {
  const { spec, entry } = upgrade.after;
  const open = (): Session => new Session(dir, Promise.resolve(installedAs(spec, entry, upgrade.binary)), undefined);
  const providers = new Map(resources.map((resource) => [`${resource.urn}::${resource.id}`, resource]));
  const instances = new Map<Exported, Instance>();
  const forecasts = new Map<Exported, Forecast>();
  const toPlan = new Map<Exported, { stored: Stored; instance: Instance }>();
  for (const resource of resources) {
    if (!resource.custom || resource.external || !resource.type.startsWith(`${spec.name}:`)) continue;
    const stored = examine(upgrade, resource);
    const provider = providers.get(resource.provider ?? "");
    const settings = provider && (instances.get(provider)?.settings ?? storedProperties(provider.inputs));
    if ("kind" in stored) forecasts.set(resource, stored);
    else if (!provider) forecasts.set(resource, { kind: "unknown", reason: "its provider is not in this export" });
    else if (!settings) forecasts.set(resource, ENCRYPTED);
    else {
      const instance = instances.get(provider) ?? new Instance(open, settings);
      instances.set(provider, instance);
      instance.waiting.add(stored);
      toPlan.set(resource, { stored, instance });
    }
  }

  const changing = new Map<string, Changing>();
  async function visit(resource: Exported): Promise<void> {
    const { carried, source, doubt } = nextInputs(resource, changing);
    const { stored, instance } = toPlan.get(resource) ?? {};
    const planned =
      stored && (await instance?.plan(stored, source ? new Map([...stored.inputs, ...carried]) : stored.inputs));
    const own = planned?.forecast ?? forecasts.get(resource);
    // Another provider's resource is not planned, so any change to its inputs is a doubt.
    const unsure = planned ? doubt : (doubt ?? source);
    const isSettled = own && ["unreadable", "replace", "fail", "unknown"].includes(own.kind);
    if (unsure && !isSettled) forecasts.set(resource, { kind: "unknown", reason: unsure });
    else if (own)
      forecasts.set(resource, source && planned && own.reason ? { ...own, reason: `${own.reason} (${source})` } : own);

    if (resource.delete) return;
    const { name } = parseUrn(resource.urn);
    const outputs =
      stored && planned?.outputs && !unsure ? { stored: stored.outputs, planned: planned.outputs } : undefined;
    if (own?.kind === "replace")
      changing.set(resource.urn, { description: `${name}, which would be replaced`, outputs });
    else if (unsure) changing.set(resource.urn, { description: `${name}, which may change` });
    else if (outputs && changesOutputs(outputs))
      changing.set(resource.urn, { description: `${name}, which would be updated`, outputs });
  }

  try {
    for (const round of inRounds(resources)) {
      // By provider, so that few of their processes run at one time.
      const queue = round.toSorted((a, b) => (a.provider ?? "").localeCompare(b.provider ?? "")).values();
      const work = async (): Promise<void> => {
        for (const resource of queue) await visit(resource);
      };
      await Promise.all(Array.from({ length: PARALLELISM }, work));
    }
  } finally {
    await Promise.all([...instances.values()].map((instance) => instance.close()));
  }
  return resources.flatMap((resource) => {
    const found = forecasts.get(resource);
    return found ? { ...found, resource } : [];
  });
}
