// The deletes that no plugin of Spandrel's has seen. The engine's own events tell of them, once the run is over.
import { redacted } from "../../check/redact.js";
import { readJournal } from "../../gate/journal.js";
import type { Events } from "../preview/events.js";
import { isObject, type State } from "../preview/preview.js";
import { Backstop } from "./backstop.js";
import type { Previewed } from "./run.js";
import type { OpenSession } from "./session.js";

/** Adds them to the journal. It gives those that were sent to a provider. */
export function journalOtherDeletes(session: OpenSession, { deleted }: Events, planned: Previewed): State[] {
  const backstop = new Backstop(session);
  const events = readJournal(session.folder);
  const endings = events.flatMap((event) => (event.kind === "deleted" || event.kind === "left-out" ? event : []));
  const told = new Set(endings.map(({ key }) => key));
  const spared = new Set(endings.flatMap(({ kind, address }) => (kind === "left-out" ? address : [])));
  const urns = new Set(deleted.map(({ urn }) => urn));
  const resources = new Map(planned.plan.resources.map((resource) => [resource.change.address, resource]));
  const stored = new Map(planned.stored.map((state) => [state.urn, state]));
  return deleted.flatMap((old) => {
    const object = { urn: old.urn, id: old.id ?? "" };
    const { deletedWith, viewOf, external } = stored.get(old.urn) ?? {};
    const holder = viewOf || (deletedWith && urns.has(deletedWith) ? deletedWith : undefined);
    if (!isObject({ ...old, viewOf, external }) || old.retainOnDelete || told.has(backstop.keyOfDelete(object)))
      return [];
    if (holder && spared.has(holder)) return [];
    const resource = resources.get(backstop.foreseen(object.urn, object.id)?.address ?? old.urn);
    const isShown = resource !== undefined && redacted(resource).id !== undefined;
    const shown = { type: resource?.change.type ?? old.type, id: (isShown && old.id) || undefined };
    backstop.ended("deleted", { ...object, shown });
    return holder ? [] : old;
  });
}
