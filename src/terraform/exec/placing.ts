// A plan that rules with an `address` shape. The proxy takes each address from the stored state, which a move, an import
// or drift can belie. So nothing that it did by an address stands until the plan, which has the real ones, confirms it.
import { jsonAt } from "../../check/json-input.js";
import type { PlannedResource } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import type { PlanStep } from "../../gate/engine.js";
import { readJournal, writeEvent } from "../../gate/journal.js";
import { cite } from "../../lifecycle/reason.js";
import type { Place } from "../../policy/model.js";
import { bearingOfAddress, needsAddress, shapesPlan } from "../../policy/placed.js";
import { wasSignalled } from "../../process/run.js";
import { note } from "../../process/terminal.js";
import { type Places, placesIn } from "../plan/places.js";
import { isSet, type Operation, optionValue } from "./command-line.js";
import { type EngineRun, planningMode } from "./engine-run.js";
import { type PlanFile, storedObjects } from "./plan-step.js";
import type { Mode } from "./session.js";

/** By key, the stored objects that the engine asked a provider to plan. Under `-target` the plan lists others too. */
function plannedObjects(planned: PlanFile): Map<string, PlannedResource[]> {
  const listed = Object.values(jsonAt(planned.json, "resource_changes") ?? []);
  const addresses = new Set(listed.map((each) => jsonAt(each, "address")));
  const found = new Map<string, PlannedResource[]>();
  for (const resource of planned.plan.resources) {
    if (resource.change.action === "delete" || !addresses.has(resource.change.address)) continue;
    const key = planned.keyOf(resource);
    found
      .set(key, found.get(key) ?? [])
      .get(key)
      ?.push(resource);
  }
  return found;
}

/**
 * The objects that the proxy planned under an address of which the rules say something else than of their real one. It
 * throws where no address could be right. `since` is the number of events in the journal before this plan.
 */
function misplacedIn(run: EngineRun, planned: PlanFile, since: number): string[] {
  const events = readJournal(run.stage.folder).slice(since);
  const placed = events.flatMap((event) => (event.kind === "placed" ? event : []));
  if (placed.length === 0) return [];
  const policy = { rules: run.ruleSet.rules, workspace: planned.plan.workspace, ...run.stage.options };
  const objects = plannedObjects(planned);
  return placed.flatMap(({ type, key, place, rules }) => {
    const bearing = ({ change }: PlannedResource, at?: Place): string =>
      bearingOfAddress(policy, { ...change, ...(at && { previousAddress: undefined, ...at }), stage: "check" }, rules);
    const [resource, ...twins] = objects.get(key) ?? [];
    if (!resource)
      throw new UserError(
        `a rule with an \`address\` may concern a ${type} that Spandrel cannot find in the plan. Nothing was applied.`,
      );
    const { address } = resource.change;
    const twin = twins.find((each) => bearing(each) !== bearing(resource));
    const rule = rules.flatMap((position) => policy.rules[position] ?? []).find(shapesPlan);
    if (twin && rule)
      throw new UserError(
        `${address} and ${twin.change.address} are equal in every value, so their provider cannot tell them apart, ` +
          `and ${cite(rule)} (${rule.action}) is for only one of them. Nothing was applied.\n` +
          "  Apply one at a time, with `-target`.",
      );
    return bearing(resource, place) === bearing(resource) ? [] : address;
  });
}

/** A program that reads the events would see two plans, and the engine writes generated configuration only once. */
const mayPlanAgain = (operation: Operation): boolean =>
  !isSet(operation, "json") && ["json-into", "generate-config-out"].every((name) => !optionValue(operation, name));

/** One wrong address can hide the next: a replacement changes what its dependents are planned with. */
const MOST_PLANS = 3;

/** Makes the gate's plan with `plan`, and makes it again if an object was taken for another. */
export async function planByAddresses(
  run: EngineRun,
  operation: Operation,
  plan: (mode: Mode) => Promise<PlanStep<PlanFile>>,
): Promise<PlanStep<PlanFile>> {
  const policy = { rules: run.ruleSet.rules, ...run.stage.options };
  const isNeeded = (type: string): boolean => needsAddress(policy, type);
  if (!policy.rules.some(shapesPlan) || !run.providers.some(({ types }) => types?.some(isNeeded) ?? true))
    return plan(planningMode(run));

  // A state that cannot be read, such as an encrypted file, only costs the second plan.
  const stored = (await storedObjects(run, operation)) ?? [];
  let places: Places = placesIn(stored.filter(({ type }) => isNeeded(type)));
  for (let count = 1; ; count++) {
    if (wasSignalled()) return { status: 1, isFailed: true };
    const since = readJournal(run.stage.folder).length;
    const step = await plan({ ...planningMode(run), places });
    const [address] = step.planned ? misplacedIn(run, step.planned, since) : [];
    if (!step.planned || address === undefined) return step;

    const cause = `the stored state does not lead to ${address}, as after a move or an import`;
    if (!mayPlanAgain(operation) || count === MOST_PLANS)
      throw new UserError(
        `${cause}, so the plan does not follow the rules for that address. Nothing was applied.\n` +
          `  Store it first, with \`${run.engine} apply -refresh-only\` or \`${run.engine} import\`` +
          `${mayPlanAgain(operation) ? "" : ", or run this without `-json`, `-json-into` and `-generate-config-out`"}.`,
      );
    note(`\nThe plan above is set aside: ${cause}. Planning again, with the rules for that address.\n`);
    writeEvent(run.stage.folder, { kind: "set-aside" });
    const known = [...plannedObjects(step.planned)].flatMap(([key, [resource]]) =>
      resource && isNeeded(resource.change.type)
        ? [[key, { address: resource.change.address, previousAddress: resource.change.previousAddress }]]
        : [],
    );
    places = { ...places, ...Object.fromEntries(known) };
  }
}
