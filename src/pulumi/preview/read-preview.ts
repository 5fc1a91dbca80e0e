// A Pulumi preview as the `Plan` that the check reads.
import { asResource } from "../../check/creates.js";
import type { Plan, PlannedCreate, PlannedResource } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import { decide } from "../../policy/decide.js";
import type { Known } from "../../rules/lint/known.js";
import { isObjectRule, type Rule } from "../../rules/rule.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { parseUrn } from "../../text/urn.js";
import { distinct } from "../../values/path.js";
import type { PluginSpec } from "../mapping/fetch.js";
import { needsMapping } from "../mapping/translate.js";
import { inferredNames, lockedNames, type Names, pulumiNames } from "./bridged.js";
import { PREVIEW_COMMAND, readDigest } from "./digest.js";
import { type Edit, editOf } from "./edit.js";
import { type Operation, operationsOf } from "./operations.js";
import { referencesOf } from "./origins.js";
import { isBridged, Plugins } from "./plugins.js";
import { isObject, type Preview, packageOf, type State } from "./preview.js";
import { visibleProperties } from "./properties.js";
import { withMapping } from "./published.js";

export interface PreviewContext {
  /** Where to look for the Pulumi project. There need not be one. */
  readonly dir: string;
  readonly ruleSets: readonly RuleSet[];
  readonly allowed: readonly string[];
  /** Under the gate: whether a front has stood before a plugin in this preview, and whether one can in the update. */
  readonly fronts?: { stands(plugin: PluginSpec): boolean; canStand(plugin: PluginSpec): boolean } | undefined;
}

export interface PulumiPlan extends Plan {
  /** Whether a plugin of Spandrel's will see the resource's delete, and can leave it out without harm. */
  isBehindSpandrel(resource: PlannedResource): boolean;
  /** Whether one has held the rules against the resource in this preview. */
  wasBehindSpandrel(resource: PlannedResource): boolean;
  /** Whether a plugin of Spandrel's will be sent its delete, be there a hook or not. */
  isDeletedThroughSpandrel(resource: PlannedResource): boolean;
  /** Undefined for what only stands for a move to another type. */
  stateOf(resource: PlannedResource): State | undefined;
  readonly plugins: Plugins;
  /** What has been learned of the stack's providers, to lint the rules by. */
  readonly known: Known;
}

function toResource({ kind, step, old, deletion }: Operation, edit: Edit, names: Names): PlannedResource {
  const masked = edit.new ? names.masked(edit.new) : [];
  const sensitive = distinct([...names.masked(edit.old), ...masked]);
  const id = edit.old.get("id");
  // A program that is run says anew what a resource depends on, but the stored object was made under the old list.
  const dependsOn = [old, step.new].flatMap((state) => [...(state?.dependencies ?? []), state?.deletedWith || []]);
  return {
    change: {
      type: names.type,
      address: step.urn,
      previousAddress: old.urn === step.urn ? undefined : old.urn,
      action: edit.action,
      old: names.value(edit.old),
      new: edit.new ? names.value(edit.new) : null,
      changed: distinct(edit.changed.flatMap(names.path)),
      forcing: distinct(edit.forcing.flatMap(names.path)),
      masked,
    },
    cause: deletion === "stays" ? undefined : edit.cause,
    deposed: kind === "pending-delete" && old.delete ? "pending delete" : undefined,
    provider: old.provider ?? undefined,
    id: typeof id === "string" && id !== "" ? id : undefined,
    dependsOn: [...new Set(dependsOn.flat())],
    sensitive,
  };
}

/**
 * What is done to a resource is decided under the type that it is stored with. An alias that gives it another type is a
 * move besides, once for each vocabulary in which the type changes.
 */
function movesToType(resource: PlannedResource, type: string, terraformType: string | undefined): PlannedResource[] {
  const { terraform, ...change } = resource.change;
  const moved = (view: Partial<PlannedResource["change"]>): PlannedResource => ({
    ...resource,
    change: { ...change, action: "change", changed: [], forcing: [], ...view },
    cause: undefined,
    losesId: false,
  });
  const own = {
    type,
    previousType: change.type,
    terraform: terraform && { ...terraform, type: terraformType ?? type },
  };
  const mapped = terraform && {
    type: terraformType ?? type,
    previousType: terraform.type,
    old: terraform.old,
    stored: terraform.stored,
  };
  return [own, mapped ?? []].flat().flatMap((view) => (view.type === view.previousType ? [] : moved(view)));
}

/** Why an object rule's `forget` cannot be honoured, where that is not for want of Spandrel. */
function hindranceTo({ old, deletion }: Operation): string | undefined {
  if (deletion === "with-other") return `\`deletedWith\` says that it goes with ${old.deletedWith}`;
  const hasHook = deletion === "sent" && old.resourceHooks?.BeforeDelete?.length;
  return hasHook ? "its `beforeDelete` hook would run all the same" : undefined;
}

function omissionsIn(preview: Preview, rules: readonly Rule[]): string[] {
  const hasReplace = preview.steps.some(({ op }) => op === "replace");
  const pending = hasReplace
    ? "the preview was made without `--show-replacement-steps`, so it hides the pending deletes of earlier runs."
    : "a preview shows the pending deletes of earlier runs only with `--show-replacement-steps`, and it cannot be known whether this one had that.";
  const sames =
    "the preview leaves unchanged resources out, so it hides an alias that takes one out of a rule's reach, and a guarded one that depends on what is deleted.";
  const needsSames = rules.some((rule) => isObjectRule(rule) || rule.addresses.length > 0);
  return [...(preview.hasReplacementSteps ? [] : [pending]), ...(preview.hasSames || !needsSames ? [] : [sames])].map(
    (text) => `${text} Use \`${PREVIEW_COMMAND}\`.`,
  );
}

/** It throws where a rule may be about a resource and cannot be held against it. */
export async function planOf(preview: Preview, context: PreviewContext): Promise<PulumiPlan> {
  const { dir, ruleSets, allowed, fronts } = context;
  const rules = ruleSets.flatMap((ruleSet) => ruleSet.rules);
  const plugins = new Plugins(dir, preview);
  const operations = operationsOf(preview);
  const warnings = new Set(omissionsIn(preview, rules));
  const workspace = preview.steps[0] && parseUrn(preview.steps[0].urn).stack;

  const namesByToken = new Map<string, Names>();
  async function namesOf(state: State): Promise<Names> {
    if (!isBridged(state)) return pulumiNames(state.type);
    const known = namesByToken.get(state.type);
    if (known) return known;
    const pkg = await plugins.package(packageOf(state.type));
    const member = pkg instanceof UserError ? undefined : pkg.resources.get(state.type);
    const names = member ? lockedNames(member) : inferredNames(state.type, rules);
    if (!member && rules.length > 0) {
      const cause = pkg instanceof UserError ? pkg.message : "the locked version lacks some of its types.";
      warnings.add(
        `Terraform's names for the resources of ${packageOf(state.type)} were inferred from Pulumi's, and their nested values count as unknown: ${cause}`,
      );
    }
    namesByToken.set(state.type, names);
    return names;
  }

  const asksPlugins = needsMapping(rules);
  const resources: PlannedResource[] = [];
  const behindSpandrel = new Set<PlannedResource>();
  const watched = new Set<PlannedResource>();
  const sentThrough = new Set<PlannedResource>();
  const states = new Map<PlannedResource, State>();
  for (const operation of operations) {
    const { kind, old, deletion } = operation;
    // What leaves the state and stays in the world is no concern of any rule.
    if (deletion === "stays" && (kind === "delete" || kind === "pending-delete")) continue;
    const plugin = old.viewOf || isBridged(old) ? undefined : plugins.specOf(old);
    const isWatched = plugins.isBehindSpandrel(old) || Boolean(plugin && fronts?.stands(plugin));
    const isBehind = isWatched || Boolean(plugin && fronts?.canStand(plugin));
    let resource = toResource(operation, editOf(operation, isWatched), await namesOf(old));
    if (preview.isDestroy && resource.cause) resource = { ...resource, cause: "unknown" };
    // The bridge's `forget` by a rule with `change` is an update to the engine, with `id` among what differs.
    if (kind === "update" && isBridged(old) && operation.step.diffs.includes("id"))
      resource = { ...resource, losesId: true };
    if (isBehind && !isBridged(old)) resource = { ...resource, forgetsAtDelete: true };
    const stored =
      operation.stored &&
      (await namesOf(old)).value(editOf({ ...operation, kind: "same", old: operation.stored }, isWatched).old);
    if (stored) resource = { ...resource, change: { ...resource.change, stored } };
    // The provider for Terraform modules keeps Terraform's names in its views: `PACKAGE:tf:TYPE`.
    const viewed = old.viewOf && /:tf:(\w+)$/.exec(old.type)?.[1];
    if (viewed) {
      const terraform = {
        type: viewed,
        old: resource.change.old,
        new: resource.change.new,
        stored,
        path: <T>(at: T) => at,
      };
      resource = { ...resource, change: { ...resource.change, terraform } };
    } else if (asksPlugins && !isBridged(old) && !old.type.startsWith("pulumi-")) {
      // After a version bump the old plugin need not be installed, unless it has something to delete.
      const mapping = await plugins.mapping(deletion === "stays" ? (operation.step.new ?? old) : old);
      const published = withMapping(resource, old, mapping, { rules, allowed });
      if (published.warning) warnings.add(published.warning);
      resource = published.resource;
      const { terraform } = resource.change;
      if (terraform && stored) {
        const before = withMapping({ ...resource, change: { ...resource.change, old: stored } }, old, mapping, {
          rules,
          allowed,
        });
        const view = { ...terraform, stored: before.resource.change.terraform?.old };
        resource = { ...resource, change: { ...resource.change, terraform: view } };
      }
    }
    resources.push(resource);
    states.set(resource, old);
    if (isBehind && deletion === "sent") sentThrough.add(resource);
    const { token } = parseUrn(operation.step.urn);
    if (token !== parseUrn(old.urn).token) {
      const now = { ...old, ...operation.step.new, type: token, outputs: old.outputs };
      const mapping = resource.change.terraform && (await plugins.mapping(now));
      const terraformType = mapping instanceof UserError ? undefined : mapping?.types.get(token);
      resources.push(...movesToType(resource, (await namesOf(now)).type, terraformType));
    }
    const hindrance = hindranceTo(operation);
    if (isWatched) watched.add(resource);
    if (isBehind && !hindrance) behindSpandrel.add(resource);
    const change = { ...resource.change, stage: "check", isBehindSpandrel: true } as const;
    if (hindrance && ruleSets.some((set) => decide({ rules: set.rules, workspace, allowed }, change).kind === "forget"))
      warnings.add(`${change.address} cannot be forgotten: ${hindrance}.`);
  }

  const createRules = rules.filter(({ isCreate }) => isCreate);
  async function createOf(address: string, state: State, isImport: boolean): Promise<PlannedCreate> {
    const isRuled = createRules.length > 0 && !isImport;
    const names = isRuled ? await namesOf(state) : (namesByToken.get(state.type) ?? pulumiNames(state.type));
    const inputs = visibleProperties(state.inputs);
    const masked = names.masked(inputs);
    const create = { address, type: names.type, new: names.value(inputs), masked, sensitive: masked, isImport };
    if (!isRuled || !needsMapping(createRules) || isBridged(state) || state.type.startsWith("pulumi-")) return create;
    const published = withMapping(asResource(create), state, await plugins.mapping(state), { rules, allowed });
    if (published.warning) warnings.add(published.warning);
    return { ...create, terraform: published.resource.change.terraform };
  }
  const creates: PlannedCreate[] = [];
  for (const { op, urn, new: state } of preview.steps)
    if ((op === "create" || op === "import") && state && isObject(state))
      creates.push(await createOf(urn, state, op === "import"));
  return {
    engine: "pulumi",
    resources,
    creates,
    workspace,
    warnings: [...warnings],
    ...referencesOf(preview, (type) => namesByToken.get(type) ?? pulumiNames(type)),
    isBehindSpandrel: (resource) => behindSpandrel.has(resource),
    wasBehindSpandrel: (resource) => watched.has(resource),
    isDeletedThroughSpandrel: (resource) => sentThrough.has(resource),
    stateOf: (resource) => states.get(resource),
    plugins,
    known: await plugins.known(),
  };
}

/** Reads the output of `pulumi preview --json`. It throws for one that failed or is not whole. */
export const readPulumiPreview = async (json: unknown, name: string, context: PreviewContext): Promise<PulumiPlan> =>
  planOf(readDigest(json, name), context);
