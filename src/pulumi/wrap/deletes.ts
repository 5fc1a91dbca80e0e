// The last word before a delete. The engine gives no reason for one, may send it to the process of an older provider,
// and may send it in a later run than the replacement. So it is decided from the object and its successor.
import { create } from "@bufbuild/protobuf";
import { UserError } from "../../errors/user-error.js";
import { CheckResponseSchema, type DeleteRequest, DiffRequestSchema, type Struct } from "../../gen/pulumi_pb.js";
import { cite } from "../../lifecycle/reason.js";
import { coversAddress } from "../../policy/address.js";
import type { Decision } from "../../policy/model.js";
import { optionsIn } from "../../policy/options.js";
import { forgettingRule } from "../../policy/possible.js";
import { decode } from "../../rpc/codec.js";
import type { Rule } from "../../rules/rule.js";
import { backstopFor } from "../gate/backstop.js";
import { howToAllow, type Occasion } from "../protocol/advice.js";
import { toStruct } from "../protocol/struct.js";
import { storedProperties } from "../state/export.js";
import { type Edit, editIn, identityOf } from "./edit.js";
import type { Calls } from "./history.js";
import { notesOf, refusalOf } from "./messages.js";
import { undiffedChange } from "./resource-change.js";
import type { StackState } from "./stack-state.js";
import type { TypeRules } from "./type-rules.js";

/** What is to be done about a delete that no rule stops. */
export interface Review {
  readonly isLeftOut: boolean;
  readonly warnings: readonly string[];
}

export interface DeleteCall {
  readonly request: DeleteRequest;
  /** The URN that it is stored under, where `request` has the one that an alias gives it. */
  readonly previousAddress?: string | undefined;
  readonly rules: TypeRules;
  readonly showsValues: boolean;
}

const STAYS = "The old object was not deleted, and is still in the stack's state.";

const renamedFrom = (urn: string): string =>
  `It was ${urn}, and Pulumi has stored its new name. A rule whose \`address\` has only the old name will not ` +
  "stop the next run: add the new name first.";

const editTo = ({ id, urn, properties: olds, oldInputs }: DeleteRequest, news: Struct | undefined): Edit =>
  editIn(create(DiffRequestSchema, { id, urn, olds, oldInputs, news }));

/** Stops a delete that cannot be told from that of a forgotten object, unless the user vouches for it. */
function refuseDoubt({ request: { urn } }: DeleteCall, rule: Rule, why: string, occasion: Occasion): void {
  if (optionsIn(process.env).allowed.some((pattern) => coversAddress(pattern, urn))) return;
  throw new UserError(
    `Delete refused: ${cite(rule)} (forget) may have spared this object when an earlier run replaced it, and ${why}\n` +
      `${STAYS}\n${howToAllow(urn, occasion)}`,
  );
}

/** With no diff, any input that differs from a successor's counts. The outcome that destroys least prevails. */
function review(call: DeleteCall, successors: readonly (Struct | undefined)[], occasion: Occasion): Review {
  const { request, previousAddress, rules, showsValues } = call;
  const decideOn = (news: Struct | undefined): [Decision, Edit] => {
    const edit = editTo(request, news);
    return [rules.decide({ ...undiffedChange(edit), previousAddress, action: "requested", stage: "delete" }), edit];
  };
  const decideOnObject = (): [Decision, Edit] => {
    const edit = editTo(request, request.oldInputs);
    return [
      rules.decide({ ...undiffedChange(edit), previousAddress, new: null, action: "delete", stage: "delete" }),
      edit,
    ];
  };
  const all = successors.map(decideOn);
  const first = (kind: Decision["kind"]): [Decision, Edit] | undefined => all.find(([each]) => each.kind === kind);
  const [{ kind, reasons }, edit] = first("deny") ?? first("forget") ?? all[0] ?? decideOnObject();
  if (kind === "deny") {
    const refusal = refusalOf(reasons, edit, showsValues, occasion).message;
    throw new UserError([STAYS, refusal, ...(previousAddress ? [renamedFrom(previousAddress)] : [])].join("\n"));
  }
  const warnings = notesOf(reasons, edit).flatMap(({ level, message }) => (level === "warn" ? message : []));
  return { isLeftOut: kind === "forget", warnings };
}

/** The delete of an object that an earlier run has replaced. */
function reviewPending(call: DeleteCall, successors: readonly (Struct | undefined)[], occasion: Occasion): Review {
  const result = review(call, successors, occasion);
  const rule = forgettingRule(call.rules.list, { address: call.request.urn, previousAddress: call.previousAddress });
  if (rule && !result.isLeftOut) refuseDoubt(call, rule, "the state no longer shows for which change.", occasion);
  return result;
}

/** In the process to which the program has given the resource. */
export function reviewReplaced(call: DeleteCall, { check, diff, survivor }: Calls): Review {
  if (call.rules.list.length === 0) return { isLeftOut: false, warnings: [] };
  const { inputs } = decode(CheckResponseSchema, check?.response ?? new Uint8Array());
  if (!diff) return review(call, [inputs], check?.olds.length === 0 && !survivor ? "replace" : "up");
  const { id, olds, oldInputs } = decode(DiffRequestSchema, diff.request);
  // The rules with `change` have had their say on the object that was diffed, unless the engine let that one stay.
  const isDiffed = identityOf(id, olds) === identityOf(call.request.id, call.request.properties);
  const wasToStay = backstopFor(call.request.urn)?.isRetained(call.request.urn);
  return isDiffed && !wasToStay && survivor?.origin !== "state"
    ? review(call, [], "up")
    : reviewPending(call, [oldInputs, inputs], "up");
}

/** For a resource that the program has not reached: it is destroyed, removed, or deleted ahead of its turn. */
export async function reviewUnchecked(call: DeleteCall, state: StackState, occasion: Occasion): Promise<Review> {
  if (call.rules.list.length === 0) return { isLeftOut: false, warnings: [] };
  const ofObject = review(call, [], occasion);
  const rule = forgettingRule(call.rules.list, { address: call.request.urn, previousAddress: call.previousAddress });
  if (!rule || ofObject.isLeftOut) return ofObject;
  const { urn, id } = call.request;
  const objects = await state.around(urn, id, ["--show-secrets"]);
  if (!objects) refuseDoubt(call, rule, "`pulumi stack export` fails here, so there is no telling.", occasion);
  const namesakes = objects?.filter((each) => each.urn === urn) ?? [];
  if (!namesakes.some((each) => each.id === id && each.delete)) return ofObject;
  const successors = namesakes.flatMap((each) => (each.id !== id && storedProperties(each.inputs)) || []).map(toStruct);
  // A destroy is stopped by no rule with `change`, so only `forget` is asked.
  return reviewPending({ ...call, rules: call.rules.without("deny", "forbid", "keep") }, successors, occasion);
}
