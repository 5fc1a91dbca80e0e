// Wherever the engine creates before it deletes, the create may overwrite the old object, as that of a file does. The
// delete would then take the new object too, and leave a state that lists it. This file keeps that from happening.
import { messageOf, UserError } from "../../errors/user-error.js";
import { applyStep } from "../../lifecycle/apply.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange, planCreate } from "../../lifecycle/plan.js";
import type { Instance } from "../../lifecycle/provider.js";
import { refresh } from "../../lifecycle/read.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { parseUrn } from "../../text/urn.js";
import type { Listed } from "./listed-objects.js";
import { idOf, isPlaceholderId } from "./outputs.js";
import { applyContextOf, configOf, priorOf, type Resource, withResource } from "./resource.js";
import type { Session } from "./session.js";

const quietly = (): void => {};

const REFRESH = "`pulumi up --refresh`";

/** Undefined if the provider cannot tell. */
async function exists({ session, type, unruled, urn }: Resource, instance: Instance): Promise<boolean | undefined> {
  try {
    return (await refresh(unruled, type, instance, quietly)).state !== null;
  } catch (error) {
    if (!(error instanceof DiagnosticsError)) throw error;
    session.log.warn(`This object could not be read, so it may be gone: run ${REFRESH}. ${error.message}`, urn);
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

/** Whether the provider no longer finds the old object, as when a file has been given another content. */
export const isGone = async (resource: Resource, old: Instance): Promise<boolean> =>
  (await exists(resource, old)) === false;

/** Before a delete: the URNs of the listed objects that it may take with it, and that are there now. */
export async function atRisk(session: Session, urn: string, outputs: PropertyMap): Promise<string[]> {
  const found = session.history.listed.namesakesOf(urn, outputs).map((listed) =>
    withListed(session, listed, async (resource, stored) => {
      const isThere = await exists(resource, stored);
      if (isThere === false)
        session.log.warn(`The provider does not find this object. To bring it back, run ${REFRESH}.`, listed.urn);
      return isThere ? [listed.urn] : [];
    }),
  );
  return (await Promise.all(found)).flat();
}

async function createAgain(resource: Resource, { inputs }: Listed, stored: Instance): Promise<void> {
  const { session, type, unruled, urn } = resource;
  const step = await planCreate(unruled, type, configOf(resource, inputs), quietly);
  const { result, errors } = await applyStep(applyContextOf(resource, 0), step);
  if (errors.length > 0) throw resource.programNames.error(new DiagnosticsError(errors));
  if ((await exists(resource, stored)) !== true)
    throw new UserError(
      `It was created again, but as another object, with the ID ${JSON.stringify(idOf(resource, result.state))}. ` +
        "Import that one or remove it.",
    );
  session.log.warn(
    "The delete of the old object took this one with it, as the service knows both by one name, so it was created " +
      `again. Run ${REFRESH} for its current outputs, and for whatever the service deleted along with it. ` +
      "`deleteBeforeReplace: true` avoids this, and so does an alias for a rename.",
    urn,
  );
}

/** After the delete: creates again each of those that it took. A `Delete` cannot change the state of another resource. */
export async function restore(session: Session, urns: readonly string[]): Promise<void> {
  for (const listed of urns.flatMap((urn) => session.history.listed.get(urn) ?? [])) {
    await withListed(session, listed, async (resource, stored) => {
      if (!(await isGone(resource, stored)) || session.history.listed.get(listed.urn) !== listed) return;
      // Another delete that runs at the same time must not create it too.
      session.history.listed.remove(listed.urn);
      await createAgain(resource, listed, stored).catch((error: unknown) => {
        throw new UserError(
          `the old object was deleted, and took ${parseUrn(listed.urn).name} with it, which the state still lists. ` +
            `${messageOf(error)}\nTo put the state right, run ${REFRESH}.`,
        );
      });
      session.history.listed.add(listed);
    });
  }
}
