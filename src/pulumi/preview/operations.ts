// From the engine's steps, of which a replacement has three, to what happens to each stored object.
// The steps are those of pkg/resource/deploy/step.go.
import { UserError } from "../../errors/user-error.js";
import { isObject, type Preview, type State, type Step } from "./preview.js";

export interface Operation {
  /** A `pending-delete` is of an object that an earlier run replaced. */
  readonly kind: "same" | "update" | "replace" | "delete" | "pending-delete";
  readonly step: Step;
  readonly old: State;
  /** Under `--refresh`, the object before that. `old` is then what the refresh has found. */
  readonly stored?: State | undefined;
  /**
   * - `stays`: it is not deleted, as under `retainOnDelete`.
   * - `sent`: its provider is told to delete it.
   * - `with-other`: no delete is sent, since it goes with the resource that `deletedWith` names.
   */
  readonly deletion: "stays" | "sent" | "with-other";
}

const KINDS = new Map<string, Operation["kind"]>([
  ["same", "same"],
  ["update", "update"],
  ["replace", "replace"],
  ["delete", "delete"],
  ["delete-replaced", "pending-delete"],
]);

/** These send no delete. Where one takes the place of an object, a `replace` step comes with it. */
const HARMLESS = new Set(
  `create create-replacement read read-replacement import import-replacement refresh discard discard-replaced
   remove-pending-replace diff output-change extend-parameterize`.split(/\s+/),
);

const keyOf = (urn: string, { id }: State): string => JSON.stringify([urn, id ?? ""]);

/**
 * Under `--run-program` it is the refresh that applies an alias, and the later steps know only the new URN. They are
 * given the old one back. Where none follows, the move is a step of its own.
 */
function withRefreshedMoves(steps: readonly Step[]): readonly Step[] {
  const moves = steps.filter(({ op, urn, old }) => op === "refresh" && old && old.urn !== urn);
  const formerUrns = new Map(moves.map(({ urn, old }) => [urn, old?.urn]));
  const followed = new Set(steps.flatMap(({ op, urn }) => (KINDS.has(op) ? urn : [])));
  return [
    ...steps.map((step) => {
      const urn = formerUrns.get(step.urn);
      return urn && step.old ? { ...step, old: { ...step.old, urn } } : step;
    }),
    ...moves.filter(({ urn }) => !followed.has(urn)).map((step) => ({ ...step, op: "same" })),
  ];
}

function withRefreshes(operations: readonly Operation[], steps: readonly Step[]): Operation[] {
  const refreshes = new Map(
    steps.flatMap((step) => (step.op === "refresh" && !step.old?.delete ? [[step.urn, step]] : [])),
  );
  return operations.map((operation) => {
    const { kind, step, old } = operation;
    const refresh = kind === "pending-delete" ? undefined : (refreshes.get(step.urn) ?? refreshes.get(old.urn));
    if (!refresh) return operation;
    // In `refresh --run-program` no later step has the refreshed object.
    const outputs = (kind === "same" && refresh.new?.outputs) || old.outputs;
    return { ...operation, old: { ...old, outputs }, stored: refresh.old };
  });
}

export function operationsOf({ steps, hasReplacementSteps }: Preview): Operation[] {
  const operations = withRefreshedMoves(steps).flatMap((step) => {
    const kind = KINDS.get(step.op);
    if (kind && step.old) return { kind, step, old: step.old };
    // A stack and a resource that is left out of a targeted run can be `same` without ever having been stored.
    if (HARMLESS.has(step.op) || kind === "same") return [];
    const problem = kind ? "without its old state" : "that this Spandrel does not know. Update Spandrel";
    throw new UserError(`the preview has a step \`${step.op}\` for ${step.urn} ${problem}.`);
  });

  const unclaimed = new Map<string, (typeof operations)[number][]>();
  for (const each of operations.filter(({ kind }) => kind === "pending-delete")) {
    const key = keyOf(each.step.urn, each.old);
    unclaimed.set(key, [...(unclaimed.get(key) ?? []), each]);
  }
  const ownDeletes = new Map(
    operations
      .filter(({ kind }) => kind === "replace")
      .map((each) => {
        const [under] = [each.step.urn, each.old.urn].flatMap((urn) => {
          const found = unclaimed.get(keyOf(urn, each.old));
          return found?.length ? [found] : [];
        });
        // Of two with one ID, take the one that has the same options.
        const at = under?.findIndex(({ old }) => !old.retainOnDelete === !each.old.retainOnDelete) ?? 0;
        return [each, under?.splice(Math.max(at, 0), 1)[0]];
      }),
  );
  const claimed = new Set(ownDeletes.values());
  const deleted = new Set(
    operations.flatMap(({ kind, step, old }) => (kind === "same" || kind === "update" ? [] : [step.urn, old.urn])),
  );

  // What was only read is discarded, not deleted, unless a refresh under `--run-program` has made it the stack's own.
  const isDeleted = (each: (typeof operations)[number]): boolean =>
    (ownDeletes.get(each) ?? each).step.op.startsWith("delete");

  const settled = operations
    .filter((each) => isObject(isDeleted(each) ? { ...each.old, external: false } : each.old) && !claimed.has(each))
    .map((each): Operation => {
      const { kind, old } = each;
      // An earlier run deleted it and did not come to the create. The digest also sets the flag for a delete to come.
      const isGone = kind === "replace" && old.pendingReplacement && hasReplacementSteps && !ownDeletes.get(each);
      if (kind === "same" || kind === "update" || isGone) return { ...each, deletion: "stays" };
      if (old.deletedWith && deleted.has(old.deletedWith)) return { ...each, deletion: "with-other" };
      return { ...each, deletion: (ownDeletes.get(each)?.old ?? old).retainOnDelete ? "stays" : "sent" };
    });
  return withRefreshes(settled, steps);
}
