import { create } from "@bufbuild/protobuf";
import { UserError } from "../../errors/user-error.js";
import {
  DiffResponse_Changes as Changes,
  CheckResponseSchema,
  DeleteRequestSchema,
  DiffRequestSchema,
  DiffResponseSchema,
} from "../../gen/pulumi_pb.js";
import type { Reason } from "../../lifecycle/reason.js";
import { decide } from "../../policy/decide.js";
import { explain } from "../../policy/explain.js";
import { mayBe, ofKind, pathsOf } from "../../policy/reasons.js";
import { decode, encode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import type { Rule } from "../../rules/rule.js";
import { formatPath } from "../../values/path.js";
import { type Edit, editIn, outsideSecrets } from "./edit.js";
import { type Answer, answerIn, replacing, updateOf } from "./plugin-diff.js";
import { dependentChange, diffedChange, policyFor, requestedChange, undiffedChange } from "./resource-change.js";

/** Why the engine asks. After a refresh or an import it only wants to compare. */
export type Purpose = "change" | "dependent" | "comparison";

/** What is left to do about a resource once its `Diff` is answered. */
export interface Pending {
  /** What its `Update` gets, in place of reaching the plugin. */
  readonly refusal: StatusError | undefined;
  /** The changed inputs that the engine was told of in place of the refusal. */
  readonly changed: readonly string[];
  /** Why the engine must not replace it; empty if it may. */
  readonly denial: string;
}

export interface Outcome {
  readonly response: Uint8Array;
  readonly pending?: Pending;
  readonly notes?: readonly { readonly level: "info" | "warn"; readonly message: string }[];
}

const explained = (reasons: readonly Reason[], { properties }: Edit): string =>
  reasons.map((reason) => explain(reason, (path) => formatPath(outsideSecrets(path, properties)))).join("\n");

function untouched(reply: Buffer | StatusError): Outcome {
  if (reply instanceof StatusError) throw reply;
  return { response: reply };
}

export const readEdit = (request: Buffer): Edit => editIn(decode(DiffRequestSchema, request));

/** What to tell the engine, given the plugin's response or its refusal. It throws where the run must stop. */
export function answerDiff(rules: readonly Rule[], purpose: Purpose, edit: Edit, reply: Buffer | StatusError): Outcome {
  const refusal = reply instanceof StatusError ? reply : undefined;
  const response = reply instanceof StatusError ? updateOf(edit.leaves) : decode(DiffResponseSchema, reply);
  if (purpose === "comparison" || response.changes === Changes.NONE) return untouched(reply);
  const answer: Answer = refusal ? { kind: "refused" } : answerIn(response);

  const policy = policyFor(rules, edit.urn);
  if (purpose === "dependent") {
    if (answer.kind === "refused") return untouched(reply);
    const { kind, reasons } = decide(policy, dependentChange(rules, edit, answer));
    // The plugin has said that it goes, and only the plugin knows whether it can outlive its parent.
    if (kind === "deny" || (kind === "undecided" && answer.forced.length > 0))
      throw new UserError(explained(reasons, edit));
    // With no change named, `replaceOnChanges` cannot delete it before its own turn.
    return kind === "undecided" ? { response: encode(DiffResponseSchema, updateOf([])) } : untouched(reply);
  }

  if (refusal && edit.leaves.length === 0) throw refusal;
  const decision = decide(policy, diffedChange(edit, answer));
  const { kind, reasons } = decision;
  if (kind === "deny") throw new UserError(explained(reasons, edit));
  // Shown as an update, it would meet the refusal, and the run that decides the rule would never start.
  const hopes = refusal && kind === "undecided" ? reasons.filter((each) => mayBe(each, "replace")) : [];
  const replaces = pathsOf([...ofKind(reasons, "replace"), ...hopes]);
  const requested = kind === "update" ? decide(policy, requestedChange(edit, answer)) : undefined;
  const denial = requested?.kind === "deny" ? explained(requested.reasons, edit) : "";
  const notes = reasons
    .filter((reason) => reason.kind !== "forced")
    .map(
      (reason) =>
        ({ level: reason.kind === "undecided" ? "warn" : "info", message: explained([reason], edit) }) as const,
    );
  if (!refusal && replaces.length === 0 && !denial) return { ...untouched(reply), notes };
  const order = "order" in decision ? decision.order : undefined;
  return {
    response: encode(DiffResponseSchema, replaces.length > 0 ? replacing(response, replaces, order) : response),
    pending: { refusal, changed: response.diffs, denial },
    notes,
  };
}

/** Under `--replace` the engine asks for no diff, and the delete is the first call that shows the old object. */
export function guardDelete(rules: readonly Rule[], request: Buffer, checked: Buffer): void {
  const { id, urn, properties: olds, oldInputs } = decode(DeleteRequestSchema, request);
  const news = decode(CheckResponseSchema, checked).inputs;
  const edit = editIn(create(DiffRequestSchema, { id, urn, olds, oldInputs, news }));
  const { kind, reasons } = decide(policyFor(rules, urn), {
    ...undiffedChange(edit),
    action: "requested",
    stage: "delete",
  });
  if (kind === "deny")
    throw new UserError(
      `${explained(reasons, edit)}\nThe old object was not deleted, and is still in the stack's state.`,
    );
}
