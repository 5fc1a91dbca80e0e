// The options with which the engine plans the same again, but for some addresses (TargetingTransformer in
// internal/tofu/transform_targets.go).
import { basename } from "node:path";
import { jsonAt } from "../../check/json-input.js";
import type { Obstacle } from "../../gate/engine.js";
import { isCopy, isUnit } from "../../rules/terragrunt.js";
import { blockOf } from "../../text/address.js";
import { withoutKeys } from "../plan/configuration.js";
import { dependentsIn } from "../plan/graph.js";
import { type Operation, option, purposeOf } from "./command-line.js";
import type { EngineRun } from "./engine-run.js";
import { type PlanFile, showGraph } from "./plan-step.js";
import { MANY_UNITS } from "./wording.js";

/** No targets would mean everything. One that no configuration has gives a plan that does nothing. */
const NOTHING = "spandrel_nothing.at_all";

const hasOption = ({ options }: Operation, pattern: RegExp): boolean => options.some(({ name }) => pattern.test(name));

/** `-exclude` came with OpenTofu 1.9, and cannot stand beside `-target`. */
function canExclude(run: EngineRun, operation: Operation, { json }: PlanFile): boolean {
  const [major = 0, minor = 0] = String(jsonAt(json, "terraform_version")).split(".").map(Number);
  return run.engine === "tofu" && (major > 1 || minor >= 9) && !hasOption(operation, /^target/);
}

/**
 * A target brings along all that it depends on, so none may depend on what is left. What does not change is a target too,
 * or the outputs that refer to it would not be written. The plan lists only what the user's own targets cover.
 */
function targetsOf(
  operation: Operation,
  { json }: PlanFile,
  left: ReadonlySet<string>,
  blocked: ReadonlySet<string>,
): string[] {
  const changes = Object.values(jsonAt(json, "resource_changes") ?? []).map((each) => String(jsonAt(each, "address")));
  const wanted = changes.filter((address) => !left.has(address) && !blocked.has(withoutKeys(address)));
  if (hasOption(operation, /^target/)) return wanted;
  // One word for all instances of a block keeps the command line short.
  const partial = new Set([...left].map(blockOf));
  return wanted.map((address) => (partial.has(blockOf(address)) ? address : blockOf(address)));
}

const movedOut = (address: string): Obstacle => ({
  obstacle: `${address} would be left out, and has a move that is not stored yet. Store it first, with \`apply -refresh-only\`.`,
});

/** Terragrunt destroys the units that one depends on as soon as that one has ended well. */
function mayBeOneOfMany({ dir, stage }: EngineRun): boolean {
  const [program = "", ...args] = stage.typed.command;
  if (basename(program) === "terragrunt") return args.some((word) => word === "run-all" || MANY_UNITS.test(word));
  return isCopy(dir) || isUnit(dir);
}

const ONE_OF_MANY =
  "Terragrunt might go on to destroy the units that this one depends on. " +
  "Run `spandrel exec --skip-denied -- terragrunt destroy` in this unit alone.";

export async function narrowed(
  run: EngineRun,
  operation: Operation,
  whole: PlanFile,
  left: ReadonlySet<string>,
): Promise<Operation | Obstacle> {
  if (purposeOf(operation) === "destroy" && mayBeOneOfMany(run)) return { obstacle: ONE_OF_MANY };
  const moved = whole.plan.resources.flatMap(({ change }) => (change.previousAddress === undefined ? [] : change));
  const stuck = moved.find(({ address }) => left.has(address));
  if (stuck) return movedOut(stuck.address);
  // The first plan has written that file, and the engine writes over none.
  const options = operation.options.filter(({ name }) => name !== "generate-config-out");
  if (canExclude(run, operation, whole))
    return { ...operation, options: [...options, ...Array.from(left, (address) => option("exclude", address))] };

  // A delete brings along the deletes of what depends on it instead, and none of those is left.
  const graph = purposeOf(operation) === "destroy" ? undefined : await showGraph(run, operation);
  if (graph?.ok === false) return { obstacle: `\`${run.engine} graph\` failed:\n${graph.stderr.trim()}` };
  const blocked = dependentsIn(String(graph?.stdout ?? ""), Array.from(left, withoutKeys));
  const behind = moved.find(({ address }) => blocked.has(withoutKeys(address)));
  if (behind) return movedOut(behind.address);
  // The engine wants both ends of each move among the targets (prePlanVerifyTargetedMoves).
  const ends = moved.flatMap(({ address, previousAddress = address }) => [address, previousAddress]);
  const targets = [...new Set([...targetsOf(operation, whole, left, blocked), ...ends])];
  const others = options.filter(({ name }) => !name.startsWith("target"));
  return {
    ...operation,
    options: [...others, ...(targets.length > 0 ? targets : [NOTHING]).map((each) => option("target", each))],
  };
}
