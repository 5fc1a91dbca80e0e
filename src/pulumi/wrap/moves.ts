// An alias, of which the engine tells a plugin nothing. It shows as an object that the state has under another URN.
import { create } from "@bufbuild/protobuf";
import { UserError } from "../../errors/user-error.js";
import {
  type DiffRequest,
  DiffRequestSchema,
  type ReadRequest,
  ReadRequestSchema,
  StructSchema,
} from "../../gen/pulumi_pb.js";
import { coversAddress } from "../../policy/address.js";
import { sameProperties } from "../../projection/property-value.js";
import { decode } from "../../rpc/codec.js";
import type { Rule } from "../../rules/rule.js";
import { parseUrn } from "../../text/urn.js";
import { backstopFor } from "../gate/backstop.js";
import { isGated } from "../gate/session.js";
import { fromStruct, toStruct } from "../protocol/struct.js";
import { storedProperties } from "../state/export.js";
import { editIn } from "./edit.js";
import { refusalOf } from "./messages.js";
import { undiffedChange } from "./resource-change.js";
import type { Wrapper } from "./resources.js";
import type { StoredObject } from "./stack-state.js";
import type { TypeRules } from "./type-rules.js";

const NO_ALIAS_CHECK =
  "`pulumi stack export` fails here, so an alias that takes a resource away from a rule's `address` would go " +
  "unnoticed. Run this as `spandrel exec -- pulumi ...`.";

const BY_INPUTS =
  "Pulumi does not say which object this resource was, and its old inputs fit that one. If it was another, run this " +
  "as `spandrel exec -- pulumi ...`, which sees the alias itself.";

/** The URNs from which an alias may have taken an object. There are several only where objects share an ID. */
function formerUrns(objects: readonly StoredObject[], urn: string, id: string): string[] {
  const current = objects.filter((each) => !each.delete);
  if (current.some((each) => each.urn === urn)) return [];
  const candidates = current.filter((each) => each.id === id).map((each) => each.urn);
  const alike = candidates.filter((each) => parseUrn(each).token === parseUrn(urn).token);
  return alike.length > 0 ? alike : candidates;
}

/** Whether this is the gate's preview, whose aliases the gate reads by itself. */
const isChecking = (urn: string): boolean => isGated() && backstopFor(urn)?.isUpdate === false;

/** In the gate's preview, only a rule that shapes the plan needs it. In its update, an alias may be new. */
export async function previousAddressOf(
  { state, tell }: Wrapper,
  urn: string,
  id: string,
  { rulesWithAddress }: TypeRules,
): Promise<string | undefined> {
  const shapes = ({ action, changes }: Rule): boolean =>
    changes.length > 0 && ["keep", "forget", "ignore"].includes(action);
  if (rulesWithAddress.length === 0 || (isChecking(urn) && !rulesWithAddress.some(shapes))) return undefined;
  const checked = backstopFor(urn)?.movedFrom(urn);
  if (checked) return checked;
  const objects = await state.around(urn, id);
  if (!objects) await tell("warn", NO_ALIAS_CHECK, "");
  const patterns = rulesWithAddress.flatMap(({ addresses }) => addresses.map(({ value }) => value));
  const former = formerUrns(objects ?? [], urn, id);
  return former.find((each) => patterns.some((pattern) => coversAddress(pattern, each))) ?? former[0];
}

/** A destroy under `--run-program` stores the new URNs before its first delete, but after it has checked the provider. */
export async function readBeforeMoves({ rulebook, state }: Wrapper, providerUrn: string): Promise<void> {
  if (providerUrn !== "" && !isGated() && rulebook.ruleSet.rules.some(({ addresses }) => addresses.length > 0))
    await state.around(providerUrn, "");
}

/** For an object whose values stay as they are. `stored` has the new URN. */
function moveRefusal(
  rules: TypeRules,
  stored: Pick<DiffRequest, "urn" | "id" | "olds" | "oldInputs">,
  previousAddress: string,
): Error | undefined {
  const edit = editIn(create(DiffRequestSchema, { ...stored, news: stored.oldInputs }));
  const { kind, reasons } = rules.decide({ ...undiffedChange(edit), action: "change", changed: [], previousAddress });
  return kind === "deny" ? refusalOf(reasons, edit, false, "up") : undefined;
}

/**
 * For `get`, ReadStep (pkg/resource/deploy/step.go) sends its arguments as both inputs and outputs. A refresh looks the
 * same where a plugin echoes its inputs, but it sends the stored outputs. Their names are compared, as a value may be
 * encrypted.
 */
async function isGet({ state }: Wrapper, { urn, id, properties, inputs }: ReadRequest): Promise<boolean> {
  const sent = fromStruct(properties);
  if (!sameProperties(sent, fromStruct(inputs))) return false;
  const wasSent = ({ outputs }: StoredObject): boolean => Object.keys(outputs ?? {}).every((name) => sent.has(name));
  return !(await state.around(urn, id))?.some((each) => each.id === id && wasSent(each));
}

/** A refresh under `--run-program` stores the new URN with no `Diff`. */
export async function reviewRefresh(wrapper: Wrapper, request: Buffer): Promise<void> {
  const read = decode(ReadRequestSchema, request);
  const { urn, id, properties: olds, inputs: oldInputs } = read;
  const rules = await wrapper.rulebook.forType(urn);
  if (rules.rulesWithAddress.length === 0 || (await isGet(wrapper, read))) return;
  const previousAddress = await previousAddressOf(wrapper, urn, id, rules);
  const refusal = previousAddress && moveRefusal(rules, { urn, id, olds, oldInputs }, previousAddress);
  if (refusal) throw refusal;
}

/**
 * So does a replacement that the engine decides on by itself. Only the old inputs tell which object it is about, so
 * each that has them counts, and each whose secrets cannot be read.
 */
export async function reviewUndiffedMove(wrapper: Wrapper, urn: string, inputs: Uint8Array): Promise<void> {
  const { rulebook, state, tell } = wrapper;
  const rules = await rulebook.forType(urn);
  if (rules.rulesWithAddress.length === 0 || isChecking(urn) || backstopFor(urn)?.movedFrom(urn)) return;
  const [prefix = "", project] = urn.split("::");
  const root = `${prefix}::${project}::pulumi:pulumi:Stack::${project}-${parseUrn(urn).stack}`;
  const objects = await state.around(root, "");
  if (!objects) return tell("warn", NO_ALIAS_CHECK, "");
  if (objects.some((each) => each.urn === urn)) return;
  const oldInputs = decode(StructSchema, inputs);
  for (const each of (await state.around(root, "", ["--show-secrets"])) ?? objects) {
    if (each.delete || parseUrn(each.urn).token !== parseUrn(urn).token) continue;
    const stored = storedProperties(each.inputs);
    const news = stored ? toStruct(stored) : oldInputs;
    if (editIn(create(DiffRequestSchema, { urn, oldInputs, news })).paths.length > 0) continue;
    const olds = toStruct(storedProperties(each.outputs) ?? new Map());
    const refusal = moveRefusal(rules, { urn, id: each.id ?? "", olds, oldInputs }, each.urn);
    if (refusal) throw new UserError(`${refusal.message}\n${BY_INPUTS}`);
  }
}
