// What the delete sequence asks a bridged provider about the objects that the state goes on listing.
import { UserError } from "../../errors/user-error.js";
import { applyStep } from "../../lifecycle/apply.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange, planCreate } from "../../lifecycle/plan.js";
import type { Instance } from "../../lifecycle/provider.js";
import { refresh } from "../../lifecycle/read.js";
import type { PropertyMap } from "../../projection/property-value.js";
import type { Survivor } from "../protocol/delete-sequence.js";
import type { Listed } from "./listed-objects.js";
import { idOf, isPlaceholderId } from "./outputs.js";
import { applyContextOf, configOf, priorOf, type Resource, withResource } from "./resource.js";
import type { Session } from "./session.js";

const quietly = (): void => {};

/** Undefined if the provider cannot tell. */
export async function exists(
  { session, type, unruled, urn }: Resource,
  instance: Instance,
): Promise<boolean | undefined> {
  try {
    return (await refresh(unruled, type, instance, quietly)).state !== null;
  } catch (error) {
    if (!(error instanceof DiagnosticsError)) throw error;
    session.log.warn(
      `This object could not be read, so it may be gone: run \`pulumi up --refresh\`. ${error.message}`,
      urn,
    );
    await session.log.flush();
    return undefined;
  }
}

/** Runs `use` on an object that the state lists, under its own URN. */
async function withListed<T>(
  session: Session,
  { urn, inputs, outputs }: Listed,
  use: (resource: Resource, stored: Instance) => Promise<T>,
): Promise<T> {
  return withResource(session, await session.configured, urn, [inputs], async (resource) =>
    use(resource, (await priorOf(resource, outputs)).prior),
  );
}

/** Whether a listed object is the old one. An ID alone does not tell: that of a file is its content's hash. */
export function isSameObject(session: Session, old: Instance, listed: Listed): Promise<boolean> {
  return withListed(session, listed, async (resource, stored) => {
    const { type, unruled } = resource;
    const id = idOf(resource, stored.state);
    if (type !== listed.type || isPlaceholderId(id) || id !== idOf(resource, old.state)) return false;
    try {
      const wanted = { type, config: configOf(resource, listed.inputs), ignore: [] };
      return (await planChange(unruled, old, wanted, quietly)).action !== "replace";
    } catch (error) {
      if (error instanceof UserError) return true;
      throw error;
    }
  });
}

async function createAgain(resource: Resource, inputs: PropertyMap): Promise<string> {
  const step = await planCreate(resource.unruled, resource.type, configOf(resource, inputs), quietly);
  const { result, errors } = await applyStep(applyContextOf(resource, 0), step);
  if (errors.length > 0) throw new DiagnosticsError(errors);
  return idOf(resource, result.state);
}

export const survivorOf = (session: Session, listed: Listed): Survivor => ({
  urn: listed.urn,
  origin: session.history.originOf(listed.urn),
  exists: () => withListed(session, listed, exists),
  createAgain: () => withListed(session, listed, (resource) => createAgain(resource, listed.inputs)),
});
