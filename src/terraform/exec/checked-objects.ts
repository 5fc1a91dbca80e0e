// What the proxy is told of a checked plan, and the plans in which it could not do as the check has decided.
import type { PlannedResource } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";
import { filesOnDisk, type ModuleFiles, settingsIn } from "../../hcl/modules.js";
import { coversAddress } from "../../policy/address.js";
import { wasSignalled } from "../../process/run.js";
import { isObjectRule, rulesFor } from "../../rules/rule.js";
import { type Archive, readArchive } from "../plan/archive.js";
import { withoutKeys } from "../plan/configuration.js";
import { objectKey } from "../plan/object-key.js";
import type { Operation } from "./command-line.js";
import { type EngineRun, planningMode, proxiedEnv } from "./engine-run.js";
import { dataDir } from "./installed.js";
import { startedProxies } from "./journal.js";
import { type Checked, planningProviders, providerOf, showPlan } from "./plan-step.js";
import type { CheckedObject, CheckedObjects, Mode } from "./session.js";
import { isTouched, type Outcome } from "./summary.js";

export const isDenied = ({ report }: Outcome): boolean => (report?.denials.length ?? 0) > 0;

export const forgottenIn = ({ report }: Outcome): PlannedResource[] =>
  (report?.deletes ?? []).filter(({ outcome }) => outcome === "forgotten").map(({ resource }) => resource);

const covers = (pattern: string, { change }: PlannedResource): boolean[] =>
  [change.address, change.previousAddress ?? change.address].map((address) => coversAddress(pattern, address));

const isAllowed = ({ allowed }: EngineRun, resource: PlannedResource): boolean =>
  allowed.some((pattern) => covers(pattern, resource).includes(true));

function byKey(
  run: EngineRun,
  resources: readonly PlannedResource[],
  fateOf: (resource: PlannedResource) => unknown,
): Record<string, CheckedObject> {
  const found = new Map<string, PlannedResource>();
  for (const resource of resources) {
    const { type, old, address } = resource.change;
    const key = objectKey(type, old);
    const twin = found.get(key);
    if (twin && fateOf(twin) !== fateOf(resource))
      throw new UserError(
        `${twin.change.address} and ${address} are equal in every value, so their provider cannot tell them apart, ` +
          "and the rules treat them differently. Nothing was applied.\n  Apply one at a time, with `-target`.",
      );
    found.set(key, resource);
  }
  return Object.fromEntries(
    [...found].map(([key, resource]) => {
      const { address, previousAddress } = resource.change;
      return [key, { address, previousAddress, isAllowed: isAllowed(run, resource) }];
    }),
  );
}

function checkedObjects(run: EngineRun, checked: Checked): CheckedObjects {
  const { rules } = run.ruleSet;
  const forgotten = new Set(forgottenIn(checked));
  const ruled = checked.resources.filter(
    (resource) => isTouched(resource) && providerOf(run, resource) && rulesFor(rules, resource.change.type).length > 0,
  );
  // An update is decided again when it is applied, so two equal ones must be under the same rules.
  const reachOf = (resource: PlannedResource): string => {
    const own = rulesFor(rules, resource.change.type);
    if (own.every(isObjectRule)) return "";
    const reach = own.map(({ addresses }) => addresses.map(({ value }) => covers(value, resource)));
    return JSON.stringify([isAllowed(run, resource), reach]);
  };
  return {
    updates: byKey(
      run,
      ruled.filter(({ cause }) => cause === undefined),
      reachOf,
    ),
    deletes: byKey(
      run,
      ruled.filter(({ cause }) => cause !== undefined),
      (resource) => forgotten.has(resource),
    ),
  };
}

/** The configuration that a plan will be applied with (internal/plans/planfile/config_snapshot.go). */
function filesInArchive(archive: Archive): ModuleFiles {
  return (key) =>
    [...archive]
      .filter(([name]) => name.startsWith(`tfconfig/m-${key}/`))
      .map(([name, content]) => ({ name, text: () => String(content) }));
}

/** The blocks of one module that have a provisioner with `when = destroy`. The plan's JSON does not say `when`. */
function provisionedBlocks(files: ModuleFiles, key: string): string[] {
  const found: string[] = [];
  const removed: { from?: string | undefined; isProvisioned?: boolean }[] = [];
  for (const { path, value } of settingsIn(files(key), /provisioner/)) {
    const isProvisioned = path.at(-3) === "provisioner" && path.at(-1) === "when" && value !== "create";
    if (path[0] === "resource" && isProvisioned) found.push(`${path[1]}.${path[2]}`);
    if (path[0] !== "removed") continue;
    if (path.length === 1) removed.push({});
    Object.assign(removed.at(-1) ?? {}, path[1] === "from" && { from: value }, isProvisioned && { isProvisioned });
  }
  return [...found, ...removed.flatMap(({ from, isProvisioned }) => (isProvisioned && from ? from : []))];
}

/** They run before the provider is asked to delete (node_resource_destroy.go), except for a tainted object. */
function refuseDestroyProvisioners(run: EngineRun, checked: Checked, archive: Archive | undefined): void {
  const files = archive ? filesInArchive(archive) : filesOnDisk(run.dir, dataDir(run));
  const known = new Map<string, string[]>();
  for (const { change, cause } of forgottenIn(checked)) {
    const steps = withoutKeys(change.address).split(".");
    // A `removed` block may stand in any module above the resource.
    for (let depth = 0; cause !== "tainted" && depth < steps.length; depth += 2) {
      const key = steps
        .slice(0, depth)
        .filter((_, index) => index % 2 === 1)
        .join(".");
      const blocks = known.get(key) ?? provisionedBlocks(files, key);
      known.set(key, blocks);
      if (blocks.includes(steps.slice(depth).join(".")))
        throw new UserError(
          `a rule forgets ${change.address}, but the engine would still run its destroy-time provisioner. ` +
            "Nothing was applied.\n  Take the provisioner out first.",
        );
    }
  }
}

/** Passes on the check's warnings, and gives what the proxy is told at the apply. */
export async function review(run: EngineRun, checked: Checked, path: string): Promise<Mode> {
  for (const warning of checked.report.warnings) run.stage.warn(warning);
  if (isDenied(checked)) return { kind: "checked", objects: { updates: {}, deletes: {} } };
  if (forgottenIn(checked).length > 0) refuseDestroyProvisioners(run, checked, await readArchive(path));
  return { kind: "checked", objects: checkedObjects(run, checked) };
}

/** The proxy stands in front of a provider whose plans the rules shape, or that is to delete what they concern. */
export function forApply(run: EngineRun, { report }: Checked): EngineRun {
  const deleting = report.deletes.map(({ resource }) => providerOf(run, resource));
  const needed = new Set([...planningProviders(run), ...deleting]);
  return { ...run, providers: run.providers.filter((provider) => needed.has(provider)) };
}

/** A script in the engine's place may set its own CLI configuration. The delete of a forgotten object would then be sent. */
export async function refuseUnproxied(
  run: EngineRun,
  operation: Operation,
  checked: Checked,
  path: string,
): Promise<void> {
  if (forgottenIn(checked).length === 0) return;
  const env = await proxiedEnv(run, planningMode(run), "change");
  await showPlan({ ...run, env }, operation, path);
  const started = startedProxies(run.stage.folder);
  const missed = forgottenIn(checked).find((resource) => !started.includes(providerOf(run, resource)?.source ?? ""));
  if (missed && !wasSignalled())
    throw new UserError(
      `a rule forgets ${missed.change.address}, but ${run.program} does not reach its provider through Spandrel. ` +
        "Nothing was applied.\n  Whatever starts the engine must leave TF_CLI_CONFIG_FILE as it is.",
    );
}
