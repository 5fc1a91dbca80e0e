// The checked plans in which the proxy could not do as the check has decided.
import { jsonAt } from "../../check/json-input.js";
import type { PlannedResource } from "../../check/plan.js";
import { forgottenIn, type Report } from "../../check/report.js";
import { UserError } from "../../errors/user-error.js";
import type { Checked } from "../../gate/engine.js";
import { readJournal } from "../../gate/journal.js";
import { filesOnDisk, type ModuleFiles, settingsIn } from "../../hcl/modules.js";
import { ofKind } from "../../policy/reasons.js";
import { wasSignalled } from "../../process/run.js";
import { type Archive, readArchive } from "../plan/archive.js";
import { withoutKeys } from "../plan/configuration.js";
import type { Operation } from "./command-line.js";
import { type EngineRun, planningMode, proxiedEnv } from "./engine-run.js";
import { dataDir } from "./installed.js";
import { type PlanFile, planningProviders, providerOf, showPlan, showSchemas } from "./plan-step.js";

/** The configuration that a plan will be applied with (internal/plans/planfile/config_snapshot.go). */
export function filesInArchive(archive: Archive): ModuleFiles {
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
async function refuseDestroyProvisioners(run: EngineRun, { planned, report }: Checked<PlanFile>): Promise<void> {
  if (forgottenIn(report).length === 0) return;
  const archive = await readArchive(planned.path);
  const files = archive ? filesInArchive(archive) : filesOnDisk(run.dir, dataDir(run));
  const known = new Map<string, string[]>();
  for (const { change, cause } of forgottenIn(report)) {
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

/** Terraform 1.16 runs these around the provider's delete (node_resource_destroy.go), whether or not that is sent. */
function refuseDestroyActions({ planned, report }: Checked<PlanFile>): void {
  const forgotten = new Set<unknown>(forgottenIn(report).map(({ change }) => change.address));
  for (const invocation of Object.values(jsonAt(planned.json, "action_invocations") ?? [])) {
    const trigger = jsonAt(invocation, "lifecycle_action_trigger");
    const address = jsonAt(trigger, "triggering_resource_address");
    if (forgotten.has(address) && /Destroy$/.test(String(jsonAt(trigger, "action_trigger_event"))))
      throw new UserError(
        `a rule forgets ${address}, but the engine would still run ${jsonAt(invocation, "address")}, which its destroy ` +
          "triggers. Nothing was applied.\n  Take `before_destroy` and `after_destroy` out of its `action_trigger` first.",
      );
  }
}

/** What the engine itself does at a delete, it does for a forgotten object too. */
export async function refuseDestroyHooks(run: EngineRun, checked: Checked<PlanFile>): Promise<void> {
  refuseDestroyActions(checked);
  await refuseDestroyProvisioners(run, checked);
}

/** The updates that a rule can decide only during the apply, when a value has arrived. */
export const undecidedIn = ({ changes }: Report): PlannedResource[] =>
  changes.filter(({ reasons }) => ofKind(reasons, "undecided").length > 0).map(({ resource }) => resource);

/** The proxy stands in front of a provider whose plans the rules shape, or that has a delete or an undecided update. */
export function forApply(run: EngineRun, { report }: Checked): EngineRun {
  const watched = [...report.deletes.map(({ resource }) => resource), ...undecidedIn(report)];
  const needed = new Set([...planningProviders(run), ...watched.map((resource) => providerOf(run, resource))]);
  return { ...run, providers: run.providers.filter((provider) => needed.has(provider)) };
}

/** A script in the engine's place may set its own CLI configuration. The delete of a forgotten object would then be sent. */
export async function refuseUnproxied(run: EngineRun, operation: Operation, checked: Checked<PlanFile>): Promise<void> {
  const forgotten = forgottenIn(checked.report);
  if (forgotten.length === 0) return;
  const env = await proxiedEnv(forApply(run, checked), planningMode(run), "change");
  const earlier = readJournal(run.stage.folder).length;
  const firstMissed = (): PlannedResource | undefined => {
    const events = readJournal(run.stage.folder).slice(earlier);
    const started = events.flatMap((event) => (event.kind === "started" ? event.source : []));
    return forgotten.find((resource) => !started.includes(providerOf(run, resource)?.source ?? ""));
  };
  await showPlan({ ...run, env }, operation, checked.planned.path);
  // OpenTofu 1.13 finds the schemas in the plan (maybeGetSchemas in internal/command/show.go), and starts no provider.
  if (firstMissed() && !wasSignalled()) await showSchemas({ ...run, env }, operation);
  const missed = firstMissed();
  if (missed && !wasSignalled())
    throw new UserError(
      `a rule forgets ${missed.change.address}, but ${run.program} does not reach its provider through Spandrel. ` +
        "Nothing was applied.\n  Whatever starts the engine must leave TF_CLI_CONFIG_FILE as it is.",
    );
}
