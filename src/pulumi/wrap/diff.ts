import { create } from "@bufbuild/protobuf";
import { UserError } from "../../errors/user-error.js";
import {
  DiffResponse_Changes as Changes,
  CheckResponseSchema,
  DeleteRequestSchema,
  DiffRequestSchema,
  DiffResponseSchema,
} from "../../gen/pulumi_pb.js";
import { explain } from "../../policy/explain.js";
import { judge, ofKind, type Ruled } from "../../policy/match.js";
import { decode, encode } from "../../rpc/codec.js";
import { StatusError } from "../../rpc/http2-call.js";
import type { Rule } from "../../rules/rule.js";
import { formatPath } from "../../values/path.js";
import { decideChange, decideDependent } from "./decide.js";
import { type Edit, editIn, outsideSecrets } from "./edit.js";
import { type Answer, answerIn, replacing, updateOf } from "./plugin-diff.js";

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

const explained = (reasons: readonly Ruled[], { properties }: Edit): string =>
  reasons.map((reason) => explain(reason, (path) => formatPath(outsideSecrets(path, properties)))).join("\n");

function stopFor(reasons: readonly Ruled[], edit: Edit): void {
  if (reasons.length > 0) throw new UserError(explained(reasons, edit));
}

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

  if (purpose === "dependent") {
    const { stops, postpones } = decideDependent(rules, edit, answer);
    stopFor(stops, edit);
    return postpones ? { response: encode(DiffResponseSchema, updateOf([])) } : untouched(reply);
  }

  if (refusal && edit.leaves.length === 0) throw refusal;
  const { stops, guards, replaces, order, notes } = decideChange(rules, edit, answer);
  stopFor(stops, edit);
  const told = notes.map(
    (note) => ({ level: note.kind === "undecided" ? "warn" : "info", message: explained([note], edit) }) as const,
  );
  if (!refusal && replaces.length === 0 && guards.length === 0) return { ...untouched(reply), notes: told };
  return {
    response: encode(DiffResponseSchema, replaces.length > 0 ? replacing(response, replaces, order) : response),
    pending: { refusal, changed: response.diffs, denial: explained(guards, edit) },
    notes: told,
  };
}

/** Under `--replace` the engine asks for no diff, and the delete is the first call that shows the old object. */
export function guardDelete(rules: readonly Rule[], request: Buffer, checked: Buffer): void {
  const { id, urn, properties: olds, oldInputs } = decode(DeleteRequestSchema, request);
  const news = decode(CheckResponseSchema, checked).inputs;
  const edit = editIn(create(DiffRequestSchema, { id, urn, olds, oldInputs, news }));
  const stops = ofKind(judge(rules, edit), "failed", "deny");
  if (stops.length > 0)
    throw new UserError(
      `${explained(stops, edit)}\nThe old object was not deleted, and is still in the stack's state.`,
    );
}
