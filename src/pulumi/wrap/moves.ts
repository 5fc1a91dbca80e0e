// An alias, of which the engine tells a plugin nothing. It shows as an object that the state has under another URN.
import { create } from "@bufbuild/protobuf";
import { DiffRequestSchema, ReadRequestSchema } from "../../gen/pulumi_pb.js";
import { coversAddress } from "../../policy/address.js";
import { decode } from "../../rpc/codec.js";
import type { Rule } from "../../rules/rule.js";
import { isGated } from "../gate/variable.js";
import { parseUrn } from "../protocol/urn.js";
import { editIn } from "./edit.js";
import { refusalOf } from "./messages.js";
import { undiffedChange } from "./resource-change.js";
import type { Wrapper } from "./resources.js";
import type { StoredObject } from "./stack-state.js";
import type { TypeRules } from "./type-rules.js";

const NO_ALIAS_CHECK =
  "`pulumi stack export` fails here, so an alias that takes a resource away from a rule's `address` would go " +
  "unnoticed. Run this as `spandrel exec -- pulumi ...`.";

/** The URNs from which an alias may have taken an object. There are several only where objects share an ID. */
function formerUrns(objects: readonly StoredObject[], urn: string, id: string): string[] {
  const current = objects.filter((each) => !each.delete);
  if (current.some((each) => each.urn === urn)) return [];
  const candidates = current.filter((each) => each.id === id).map((each) => each.urn);
  const alike = candidates.filter((each) => parseUrn(each).token === parseUrn(urn).token);
  return alike.length > 0 ? alike : candidates;
}

/** The gate reads aliases from the preview, but only the wrapper can keep or forget a change. */
export async function previousAddressOf(
  { state, tell }: Wrapper,
  urn: string,
  id: string,
  { addressGuards }: TypeRules,
): Promise<string | undefined> {
  const spares = ({ action, changes }: Rule): boolean => changes.length > 0 && ["keep", "forget"].includes(action);
  if (addressGuards.length === 0 || (isGated(process.env) && !addressGuards.some(spares))) return undefined;
  const objects = await state.around(urn, id);
  if (!objects) await tell("warn", NO_ALIAS_CHECK, "");
  const patterns = addressGuards.flatMap(({ addresses }) => addresses.map(({ value }) => value));
  const former = formerUrns(objects ?? [], urn, id);
  return former.find((each) => patterns.some((pattern) => coversAddress(pattern, each))) ?? former[0];
}

/** A destroy under `--run-program` stores the new URNs before its first delete, but after it has checked the provider. */
export async function readBeforeMoves({ rulebook, state }: Wrapper, providerUrn: string): Promise<void> {
  if (
    providerUrn !== "" &&
    !isGated(process.env) &&
    rulebook.ruleSet.rules.some(({ addresses }) => addresses.length > 0)
  )
    await state.around(providerUrn, "");
}

/** A refresh under `--run-program` stores the new URN with no `Diff`. */
export async function guardRefresh(wrapper: Wrapper, request: Buffer): Promise<void> {
  const { urn, id, properties: olds, inputs } = decode(ReadRequestSchema, request);
  const rules = await wrapper.rulebook.forType(urn);
  const previousAddress = await previousAddressOf(wrapper, urn, id, rules);
  if (previousAddress === undefined) return;
  const edit = editIn(create(DiffRequestSchema, { urn, id, olds, oldInputs: inputs, news: inputs }));
  const { kind, reasons } = rules.decide({ ...undiffedChange(edit), action: "change", changed: [], previousAddress });
  if (kind === "deny") throw refusalOf(reasons, edit, false, "up");
}
