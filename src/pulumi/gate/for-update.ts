// From a checked preview to what its update needs: which plugins get a front, and what the backstops are told.
import { limitsIn } from "../../check/max-deletes.js";
import type { PlannedResource } from "../../check/plan.js";
import { redacted } from "../../check/redact.js";
import type { Decisions } from "../../gate/decisions.js";
import type { Checked } from "../../gate/engine.js";
import { coversAddress } from "../../policy/address.js";
import { decide } from "../../policy/decide.js";
import type { Policy } from "../../policy/model.js";
import { mayConcern } from "../../policy/possible.js";
import type { MaxDeletes } from "../../rules/rule-set.js";
import { count } from "../../text/numbers.js";
import { overlap, type Path } from "../../values/path.js";
import { needsNoDelete, packageOf } from "../preview/preview.js";
import { mayMeanPackage } from "../preview/published.js";
import type { Previewed, Run } from "./run.js";
import type { CheckedPreview, Quota } from "./session.js";

const policyOf = (run: Run, { plan }: Previewed): Policy => ({
  ...run,
  rules: run.ruleSet.rules,
  workspace: plan.workspace,
});

const limitsOf = ({ ruleSet }: Run, { plan }: Previewed): MaxDeletes[] =>
  limitsIn(ruleSet.maxDeletes, plan.workspace).filter(({ isOnlyWarning }) => !isOnlyWarning);

function takenAlong(run: Run, planned: Previewed): CheckedPreview["takesAlong"] {
  const policy = policyOf(run, planned);
  const held = planned.plan.resources.flatMap((resource) => {
    const { viewOf, deletedWith, retainOnDelete } = planned.plan.stateOf(resource) ?? {};
    const holder = viewOf || deletedWith;
    if (!holder || retainOnDelete || resource.cause !== undefined) return [];
    const { address, type } = resource.change;
    const gone = { ...resource.change, new: null, changed: [], action: "delete", stage: "check" } as const;
    const { kind, reasons } = decide(policy, gone);
    return kind === "deny" ? [[holder, { address, type, reasons }] as const] : [];
  });
  return Object.fromEntries(held);
}

/**
 * Puts a front before the plugin of each resource that a rule may concern, and gives a warning for each plugin that can
 * have none. A plugin that no rule concerns runs as it does without Spandrel.
 */
export function standInUpdate(run: Run, planned: Previewed): string[] {
  const { plan } = planned;
  const policy = policyOf(run, planned);
  const isCounted = limitsOf(run, planned).length > 0;
  const holders = takenAlong(run, planned);
  const unfronted = new Map<string, { total: number; why: string; canWrap: boolean }>();
  for (const resource of plan.resources) {
    const state = plan.stateOf(resource);
    if (!state || state.viewOf || plan.plugins.isBehindSpandrel(state)) continue;
    const { change } = resource;
    const mayLackNames = !change.terraform && policy.rules.some((rule) => mayMeanPackage(rule, packageOf(state.type)));
    if (!isCounted && !holders[state.urn] && !mayLackNames && !mayConcern(policy, change)) continue;
    const spec = plan.plugins.specOf(state);
    if (run.fronts.canStand(spec)) run.fronts.stand(spec);
    const obstacle = run.fronts.stands(spec) ? undefined : run.fronts.obstacleTo(spec);
    if (obstacle) unfronted.set(spec.name, { ...obstacle, total: (unfronted.get(spec.name)?.total ?? 0) + 1 });
  }
  return [...unfronted].map(
    ([name, { total, why, canWrap }]) =>
      `the preview alone is checked for ${count(total, "resource")} of the plugin ${name}, so a delete or a change ` +
      `that only the update has would pass. Spandrel cannot stand in front of that plugin, since ${why}.` +
      (canWrap ? ` To close the gap, run \`spandrel wrap ${name}\`.` : ""),
  );
}

function quotasOf(run: Run, { planned, report }: Checked<Previewed>): Quota[] {
  const isAllowed = ({ change }: PlannedResource): boolean =>
    run.options.allowed.some((pattern) =>
      [change.address, change.previousAddress].some((each) => each !== undefined && coversAddress(pattern, each)),
    );
  const unseen = report.deletes
    .filter(({ outcome, resource }) => outcome !== "forgotten" && !planned.plan.isDeletedThroughSpandrel(resource))
    .map(({ resource }) => resource);
  return limitsOf(run, planned).map(({ value, file, line, finalIn }) => {
    const spent = unseen.filter((each) => finalIn !== undefined || !isAllowed(each));
    return { value, file, line, finalIn, room: value - spent.length };
  });
}

export function checkedPreviewOf(run: Run, checked: Checked<Previewed>, decisions: Decisions): CheckedPreview {
  const { resources } = checked.planned.plan;
  const bystanders = resources.flatMap(({ cause, change: { address, changed, forcing } }): [string, Path[]][] =>
    cause !== undefined && forcing.length > 0
      ? [[address, changed.filter((path) => !forcing.some((other) => overlap(path, other)))]]
      : [],
  );
  return {
    decisions,
    moves: resources.flatMap(({ change: { address, previousAddress } }) =>
      previousAddress === undefined ? [] : [[previousAddress, address] as const],
    ),
    bystanders: Object.fromEntries(bystanders),
    takesAlong: takenAlong(run, checked.planned),
    retained: resources.flatMap((each) => {
      const state = checked.planned.plan.stateOf(each);
      return state && needsNoDelete(state) && each.cause === undefined ? each.change.address : [];
    }),
    quotas: quotasOf(run, checked),
    secretIds: resources.flatMap((each) =>
      each.sensitive.length > 0 && redacted(each).id === undefined ? each.change.address : [],
    ),
  };
}
