// For the record: the deletes that no proxy has seen, since no rule is about their provider or it is built in.
import type { PlannedResource } from "../../check/plan.js";
import { redacted } from "../../check/redact.js";
import type { Checked } from "../../gate/engine.js";
import { readJournal, writeEvent } from "../../gate/journal.js";
import { equal } from "../../values/equality.js";
import { childAt, valueAt } from "../../values/value.js";
import type { StoredObject } from "../plan/state.js";
import { asInPlan } from "../plan/stored-values.js";
import { type Operation, option, optionValue } from "./command-line.js";
import type { EngineRun } from "./engine-run.js";
import { type PlanFile, storedObjects } from "./plan-step.js";

/** A replacement may have the old object's ID, but not the old values where they forced it. */
const isSameObject = ({ change }: PlannedResource, { address, old }: StoredObject): boolean =>
  [change.address, change.previousAddress].includes(address) &&
  equal(childAt(change.old, "id"), childAt(old, "id")) &&
  change.forcing.every((path) => equal(valueAt(change.old, path), valueAt(asInPlan(old, change.old), path)));

/** An apply that succeeds has made every delete of its plan. After one that fails, the state tells which. */
export async function journalOtherDeletes(
  run: EngineRun,
  operation: Operation,
  { planned, report }: Checked<PlanFile>,
  status: number,
): Promise<void> {
  const { folder, options } = run.stage;
  if (options.record === undefined) return;
  const told = new Set(
    readJournal(folder).flatMap((event) => (event.kind === "deleted" ? `${event.address} ${event.key}` : [])),
  );
  const untold = report.deletes
    .flatMap(({ resource, outcome }) => (outcome === "forgotten" ? [] : resource))
    .filter((resource) => !told.has(`${resource.change.address} ${planned.keyOf(resource)}`));
  if (untold.length === 0) return;

  const written = optionValue(operation, "state-out");
  const reading = { ...operation, options: [...operation.options, ...(written ? [option("state", written)] : [])] };
  const left = status === 0 ? [] : await storedObjects(run, reading);
  if (!left) return writeEvent(folder, { kind: "deletes-unseen" });
  for (const resource of untold.filter((each) => !left.some((object) => isSameObject(each, object)))) {
    const { type, address } = resource.change;
    writeEvent(folder, { kind: "deleted", type, key: planned.keyOf(resource), address, id: redacted(resource).id });
  }
}
