import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { entersSet } from "../../lifecycle/edits.js";
import type { ChangePlan } from "../../lifecycle/plan.js";
import type { Reason } from "../../lifecycle/reason.js";
import type { Decision, ResourceChange } from "../../policy/model.js";
import { formatPath, overlap, type Path } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { ruleThatReplaces } from "./advice.js";
import type { Transition } from "./messages.js";
import type { ProgramNames } from "./program-names.js";

/** Why `Diff` responds as it does. */
export interface DiffDetails {
  readonly reasons: readonly Reason[];
  /** The changed paths that the engine is told of, in Terraform's names. */
  readonly edits: readonly Path[];
  /** The provider's refusal to update, which is being held back. */
  readonly refusal?: Error;
  readonly transition: Transition;
  /** The provider's plan, which for a replacement is that of the create. */
  readonly planned?: Value;
  /** A replacement would get another name from the provider. */
  readonly isNamedByProvider: boolean;
  readonly programNames: ProgramNames;
  /** What the policy says if the engine goes on to replace the resource by itself. */
  ifRequested(stage: ResourceChange["stage"]): Decision;
}

/** SDKv2 (PlanResourceChange in helper/schema/grpc_provider.go) adds `id` to whatever forces a replacement. */
function withoutId(forced: readonly Path[]): readonly Path[] {
  const named = forced.filter((path) => path.join() !== "id");
  return named.length > 0 ? named : forced;
}

/** The paths for which a plan replaces, as far as the first set: positions in one differ between its two sides. */
export function causesOf(plan: ChangePlan): readonly Path[] {
  if (plan.action !== "replace") return [];
  const { reasons = [], prior, planned } = plan.step;
  if (!reasons.some(({ kind }) => kind === "replace")) return withoutId(plan.forced);
  return reasons
    .filter(({ kind }) => kind === "replace" || kind === "forced")
    .flatMap(({ paths }) => paths)
    .map((path) => path.filter((_, index) => !entersSet(path.slice(0, index + 1), prior, planned.state)));
}

/** What the rules did, or else for which of the edits the provider replaces. It often names only their parent. */
export function reasonsFor(plan: ChangePlan, edits: readonly Path[]): readonly Reason[] {
  const { reasons = [] } = plan.step;
  if (plan.action !== "replace" || reasons.some(({ kind }) => kind === "replace")) return reasons;
  const paths = causesOf(plan).flatMap((cause) => {
    const behind = edits.filter((path) => overlap(cause, path));
    return behind.length > 0 ? behind : [cause];
  });
  return [{ kind: "forced", paths }, ...reasons];
}

/** The edits that a refusal points at or mentions, or else all of them. */
function refusedEdits({ edits, refusal }: DiffDetails): readonly Path[] {
  const diagnostics = refusal instanceof DiagnosticsError ? refusal.diagnostics : [];
  const words = new Set(refusal?.message.match(/\w+/g));
  const pointedAt = edits.filter((edit) => diagnostics.some(({ path }) => path.length > 0 && overlap(path, edit)));
  const mentioned = edits.filter(([name]) => words.has(String(name)));
  return [pointedAt, mentioned].find((paths) => paths.length > 0) ?? edits;
}

/** The two ways to have a refused update replace the resource instead. */
export function waysToReplace(type: string, details: DiffDetails): string {
  const { programNames } = details;
  const paths = refusedEdits(details).map((path) => programNames.showable(path));
  const options = paths.map((path) => {
    const steps = programNames.steps(path);
    const position = steps.findIndex((step) => typeof step === "number");
    return JSON.stringify(formatPath(position < 0 ? steps : steps.slice(0, position)));
  });
  return [
    "The provider refuses the update, but could create this configuration. To delete the object and create it anew,",
    "give the resource this option:",
    `  replaceOnChanges: [${[...new Set(options)].join(", ")}]`,
    "or add this to spandrel.yaml:",
    ruleThatReplaces(type, paths).replaceAll(/^/gm, "  "),
  ].join("\n");
}
