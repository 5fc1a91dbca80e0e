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
import { isDefaultPack } from "../../rules/locate.js";
import type { Rule } from "../../rules/rule.js";
import type { MaxDeletes } from "../../rules/rule-set.js";
import { matchesGlob } from "../../schema/glob.js";
import { count } from "../../text/numbers.js";
import { overlap, type Path } from "../../values/path.js";
import { isObject, needsNoDelete, packageOf, type State } from "../preview/preview.js";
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
  const holderOf = new Map(planned.stored.map(({ urn, viewOf, deletedWith }) => [urn, viewOf || deletedWith]));
  const held = planned.plan.resources.flatMap((resource) => {
    const { viewOf, deletedWith, retainOnDelete } = planned.plan.stateOf(resource) ?? {};
    const holder = viewOf || deletedWith;
    if (!holder || retainOnDelete || resource.cause !== undefined) return [];
    const { address, type } = resource.change;
    const gone = { ...resource.change, new: null, changed: [], action: "delete", stage: "check" } as const;
    const { kind, reasons } = decide(policy, gone);
    if (kind !== "deny") return [];
    // If a key goes with its vault, and that with its group, the engine sends only the delete of the group.
    const holders = new Set([holder]);
    for (const each of holders) holders.add(holderOf.get(each) || each);
    return [...holders].map((each) => [each, { address, type, reasons }] as const);
  });
  return Object.fromEntries(held);
}

/** Those of the default packs ask what else the preview has, and so say nothing of a create that it lacked. */
const forbidsCreates = ({ isCreate, action, file }: Rule): boolean =>
  isCreate === true && action === "forbid" && !isDefaultPack(file);

const mayBeAboutPackage = (rule: Rule, pkg: string): boolean =>
  rule.resources.length === 0 ||
  rule.resources.some(({ value }) => matchesGlob(value.split(":")[0] ?? "", pkg)) ||
  mayMeanPackage(rule, pkg);

/** The resources that a rule may concern, and those whose plugin may be asked for a forbidden create. */
function concerned(run: Run, planned: Previewed): State[] {
  const { plan, preview } = planned;
  const policy = policyOf(run, planned);
  const isCounted = limitsOf(run, planned).length > 0;
  const holders = takenAlong(run, planned);
  const stored = plan.resources.flatMap((resource) => {
    const [state, { change }] = [plan.stateOf(resource), resource];
    if (!state) return [];
    const mayLackNames = !change.terraform && policy.rules.some((rule) => mayMeanPackage(rule, packageOf(state.type)));
    return isCounted || holders[state.urn] || mayLackNames || mayConcern(policy, change) ? state : [];
  });
  const ofCreates = policy.rules.filter(forbidsCreates);
  const urns = new Set(stored.map(({ urn }) => urn));
  const declared = new Map(preview.steps.flatMap((step) => (step.new ? [[step.urn, step.new]] : [])));
  const others = [...declared.values()].filter(
    (state) =>
      isObject(state) &&
      !urns.has(state.urn) &&
      ofCreates.some((rule) => mayBeAboutPackage(rule, packageOf(state.type))),
  );
  return [...stored, ...others];
}

/**
 * Puts a front before the plugin of each resource that a rule may concern, and gives a warning for each plugin that can
 * have none. A plugin that no rule concerns runs as it does without Spandrel.
 */
export function standInUpdate(run: Run, planned: Previewed): string[] {
  const { plan } = planned;
  const unfronted = new Map<string, { total: number; why: string; canWrap: boolean }>();
  for (const state of concerned(run, planned)) {
    if (state.viewOf || plan.plugins.isBehindSpandrel(state)) continue;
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
    previewed: run.ruleSet.rules.some(forbidsCreates) ? checked.planned.preview.steps.map(({ urn }) => urn) : undefined,
    quotas: quotasOf(run, checked),
    secretIds: resources.flatMap((each) =>
      each.sensitive.length > 0 && redacted(each).id === undefined ? each.change.address : [],
    ),
  };
}
