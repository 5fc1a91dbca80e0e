// From the plugin's response to `Diff`, through the policy, to the response that the engine gets.
import { UserError } from "../../errors/user-error.js";
import {
  DiffResponse_Changes as Changes,
  type DiffRequest,
  DiffRequestSchema,
  type DiffResponse,
  DiffResponseSchema,
} from "../../gen/pulumi_pb.js";
import type { RuleReason } from "../../lifecycle/reason.js";
import type { Decision, ResourceChange } from "../../policy/model.js";
import { mayBe, ofKind, pathsOf } from "../../policy/reasons.js";
import { decode, encode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import { overlap, type Path, startsWith } from "../../values/path.js";
import { backstopFor } from "../gate/backstop.js";
import type { Shape } from "../mapping/mapping.js";
import { type Edit, editIn } from "./edit.js";
import type { Purpose } from "./history.js";
import { obstacleTo, rebased } from "./keep.js";
import { type Note, notesOf, refusalOf } from "./messages.js";
import { pluginDiffIn, replacing, updateOf, withUpdates } from "./plugin-diff.js";
import { dependentChange, diffedChange, requestedChange, undiffedChange } from "./resource-change.js";
import type { TypeRules } from "./type-rules.js";

/** The plugin's response, or the error by which it refuses the diff. */
export type Reply = Buffer | StatusError;

export interface DiffCall {
  readonly request: DiffRequest;
  readonly edit: Edit;
  readonly purpose: Purpose;
  readonly reply: Reply;
  readonly rules: TypeRules;
  /** The URN that an alias takes the resource from. */
  readonly previousAddress?: string | undefined;
  readonly showsValues: boolean;
  /** The resource's in Terraform, where a `keep` may need it. */
  readonly shape?: Shape | undefined;
  /** A front holds back no refusal for `replaceOnChanges`, unless a rule has a say. */
  readonly isFront?: boolean | undefined;
  /** Sends the plugin another `Diff`. */
  ask(request: Uint8Array): Promise<Reply>;
}

export interface DiffResult {
  readonly response: Uint8Array;
  readonly notes: readonly Note[];
  /** What its `Update` gets in place of reaching the plugin, and the changed inputs that the engine was told of. */
  readonly refusal?: { readonly error: StatusError; readonly changed: readonly string[] } | undefined;
  /** What its `Update` must record first. With `isAll`, nothing is left for the plugin to do. */
  readonly kept?:
    | { readonly paths: readonly Path[]; readonly isAll: boolean; readonly shape: Shape | undefined }
    | undefined;
  /** The decision that holds if the engine replaces the resource, whether it was told to or not. */
  readonly ifReplaced?: { readonly decision: Decision; readonly edit: Edit };
  /** Whether the engine was told something other than the plugin said, so that a new object must be tried first. */
  readonly isRewritten?: boolean;
}

function untouched(reply: Reply, notes: readonly Note[] = []): DiffResult {
  if (reply instanceof StatusError) throw reply;
  return { response: reply, notes };
}

const responseIn = (reply: Reply, edit: Edit): DiffResponse =>
  reply instanceof StatusError ? updateOf(edit.leaves) : decode(DiffResponseSchema, reply);

const AHEAD_OF_TURN =
  "Delete refused: Pulumi would delete this resource now, since one that it depends on is replaced delete-first, and a " +
  "rule may spare it. Set `deleteBeforeReplace: false` on that one, or make the change in two runs.";

function respondForDependent({ rules, edit, reply, showsValues }: DiffCall): DiffResult {
  const diff = pluginDiffIn(reply);
  const backstop = backstopFor(edit.urn);
  // The gate has seen this step with the inputs that the program gives, which are hidden here.
  const hasPassed = backstop?.foreseen(edit.urn, edit.id)?.fate === "delete" || backstop?.isRetained(edit.urn);
  if (diff.kind === "refused" || hasPassed) return untouched(reply);
  const { kind, reasons } = rules.decide(dependentChange(rules, edit, diff));
  if (kind === "deny") throw refusalOf(reasons, edit, showsValues, "up");
  // The plugin has said that it goes, and only the plugin knows whether it can outlive its parent.
  if (kind === "undecided" && diff.forced.length > 0)
    throw new UserError(`${AHEAD_OF_TURN}\n${refusalOf(reasons, edit, showsValues, "up").message}`);
  // With no change named, `replaceOnChanges` cannot delete it before its own turn.
  return kind === "undecided" ? untouched(encode(DiffResponseSchema, updateOf([]))) : untouched(reply);
}

/** What the plugin makes of the edits that remain once the kept ones are recorded. */
async function diffOfRest(call: DiffCall, keeps: readonly RuleReason[]): Promise<[Edit, Reply]> {
  const { request, edit, shape } = call;
  const kept = pathsOf(keeps);
  const refuse = (obstacle: (path: Path) => string | undefined): void => {
    const failures = keeps.flatMap(({ rule, paths }) =>
      paths.flatMap((path) => {
        const reason = obstacle(path);
        const advice = "Use `deny` or `forget`, or Pulumi's `ignoreChanges`.";
        return reason ? ({ kind: "failed", rule, paths: [path], reason: `${reason} ${advice}` } as const) : [];
      }),
    );
    if (failures.length > 0) throw refusalOf(failures.slice(0, 1), edit, false, "up");
  };
  const others = edit.paths.filter((path) => !kept.some((each) => startsWith(path, each)));
  refuse((path) => obstacleTo(request, path, others, shape));

  const probe = rebased(request, kept, shape);
  const [rest, reply] = [editIn(probe), await call.ask(encode(DiffRequestSchema, probe))];
  const diff = pluginDiffIn(reply);
  const reported = (diff.kind === "given" && diff.changed) || [];
  const unexplained = reported.filter((path) => !others.some((other) => overlap(path, other)));
  refuse((path) =>
    unexplained.some((each) => overlap(each, path))
      ? "with the new value recorded, the plugin still reports the change."
      : undefined,
  );
  return [rest, reply];
}

async function respondForChange(call: DiffCall): Promise<DiffResult> {
  const { rules, edit, previousAddress, showsValues } = call;
  if (call.reply instanceof StatusError && edit.leaves.length === 0) throw call.reply;
  // Drift counts here, or a refresh would bring back the replacement that the rule prevents.
  const keeps = rules.keeps({ ...requestedChange(edit, pluginDiffIn(call.reply)), previousAddress });
  const kept = pathsOf(keeps);
  const [rest, reply] = kept.length > 0 ? await diffOfRest(call, keeps) : [edit, call.reply];
  const diff = pluginDiffIn(reply);
  const error = reply instanceof StatusError ? reply : undefined;
  const whole = (change: ResourceChange): ResourceChange => ({
    ...change,
    old: edit.old,
    new: edit.new,
    previousAddress,
    changed: [...kept, ...change.changed],
  });

  const decision = rules.decide(whole(diffedChange(rest, diff)));
  const { kind, reasons } = decision;
  if (kind === "deny") throw refusalOf(reasons, edit, showsValues, "up");
  // The engine does not tell a plugin which change `replaceOnChanges` matches, but its preview has told the gate.
  const bystanders = backstopFor(edit.urn)?.bystandersOf(edit.urn) ?? [];
  const ifRequested = requestedChange(rest, diff);
  const changed = ifRequested.changed.filter((path) => !bystanders.some((other) => startsWith(path, other)));
  const requested = kind === "update" ? rules.decideRequested(whole({ ...ifRequested, changed })) : decision;
  const result = { notes: notesOf(reasons, edit), ifReplaced: { decision: requested, edit } };
  // Shown as an update, it would meet the refusal, and the run that decides the rule would never start.
  const hopes = error && kind === "undecided" ? reasons.filter((each) => mayBe(each, "replace")) : [];
  const replaces = pathsOf([...ofKind(reasons, "replace"), ...hopes]);
  if ((!error || call.isFront) && replaces.length === 0 && kept.length === 0 && kind !== "forget")
    return { ...untouched(reply), ...result };

  const given = responseIn(reply, rest);
  const isAll = given.changes === Changes.NONE || (given.changes === Changes.UNKNOWN && rest.paths.length === 0);
  const silent = given.changes === Changes.UNKNOWN ? rest.paths : [];
  const response = kept.length > 0 ? withUpdates(isAll ? updateOf([]) : given, [...kept, ...silent], edit) : given;
  // Where the old object stays, to delete first would only delete its dependents.
  const order = ("order" in decision && decision.order) || (kind === "forget" ? "create-first" : undefined);
  const isReplaced = replaces.length > 0 || kind === "forget";
  return {
    ...result,
    response: encode(DiffResponseSchema, isReplaced ? replacing(response, replaces, order) : response),
    refusal: error && { error, changed: given.diffs },
    kept: kept.length > 0 ? { paths: kept, isAll, shape: call.shape } : undefined,
    isRewritten: error !== undefined || replaces.length > 0,
  };
}

/** What to tell the engine. It throws where the run must stop. */
export async function respondToDiff(call: DiffCall): Promise<DiffResult> {
  const { purpose, reply, edit, rules, previousAddress } = call;
  if (purpose === "comparison") return untouched(reply);
  if (responseIn(reply, edit).changes !== Changes.NONE)
    return purpose === "dependent" ? respondForDependent(call) : respondForChange(call);
  if (previousAddress === undefined) return untouched(reply);
  const { kind, reasons } = rules.decide({ ...undiffedChange(edit), action: "change", changed: [], previousAddress });
  if (kind === "deny") throw refusalOf(reasons, edit, call.showsValues, "up");
  return untouched(reply, notesOf(reasons, edit));
}
