// The `ignore` rules, in front of the other calls about a resource. As the engine does for `ignoreChanges`, they put the
// old inputs back before `Check`, so those stay stored. The engine checks a replacement with no old inputs, so that takes
// the program's. `Diff` then shows the outputs, and where the object has drifted, the plugin is sent what it has now.
import { create } from "@bufbuild/protobuf";
import {
  type CheckRequest,
  CheckRequestSchema,
  CheckResponseSchema,
  type DiffRequest,
  DiffRequestSchema,
  type UpdateRequest,
  UpdateRequestSchema,
} from "../../gen/pulumi_pb.js";
import * as wire from "../../gen/wrap_pb.js";
import type { RuleReason } from "../../lifecycle/reason.js";
import { type IgnoreMatch, reasonsIn } from "../../policy/ignored.js";
import { merged, narrowed, ofKind, pathsOf } from "../../policy/reasons.js";
import { sameProperties } from "../../projection/property-value.js";
import { decode, encode } from "../../rpc/codec.js";
import type { Forward, Interceptor } from "../../rpc/proxy.js";
import { parseUrn } from "../../text/urn.js";
import { distinct, formatPath, isWritable, overlap, type Path, startsWith } from "../../values/path.js";
import { itemsOf, type Value, valueAt } from "../../values/value.js";
import { fromStruct, toStruct } from "../protocol/struct.js";
import { storedProperties } from "../state/export.js";
import { type Edit, editIn, outsideSecrets, tokenOf } from "./edit.js";
import { notesOf, refusalOf } from "./messages.js";
import { previousAddressOf } from "./moves.js";
import { pluginDiffIn } from "./plugin-diff.js";
import { undiffedChange } from "./resource-change.js";
import type { Wrapper } from "./resources.js";
import { restored } from "./restore.js";
import type { StoredObject } from "./stack-state.js";
import type { TypeRules } from "./type-rules.js";

/** What is ignored in one resource. It is kept from its `Check` to its `Update`. */
interface Ignoring {
  /** Where the inputs are the old ones. */
  readonly inputs: readonly Path[];
  /** Where they are the outputs. */
  readonly drift: readonly Path[];
  readonly reasons: readonly RuleReason[];
}

const NOTHING: Ignoring = { inputs: [], drift: [], reasons: [] };

/** In a preview this includes what may be ignored once a value is known, so that nothing is shown as replaced for it. */
function matchesIn(rules: TypeRules, edit: Edit, changed: readonly Path[], previousAddress?: string): IgnoreMatch[] {
  const matches = rules.ignores({ ...undiffedChange(edit), action: "change", changed, previousAddress });
  const stops = ofKind(reasonsIn(matches), "failed", "unknown");
  if (stops.length > 0) throw refusalOf(stops, edit, false, "up");
  return matches;
}

/** `Check` is not sent the outputs, nor told of an alias. The state has both, and is read only if a rule needs them. */
async function storedFor(
  { state }: Wrapper,
  rules: TypeRules,
  { urn, olds }: CheckRequest,
): Promise<StoredObject | undefined> {
  if (!rules.ignoresByState) return undefined;
  const { stack, project } = parseUrn(urn);
  const root = `urn:pulumi:${stack}::${project}::pulumi:pulumi:Stack::${project}-${stack}`;
  const objects = (await state.around(root, "", ["--show-secrets"]))?.filter((each) => !each.delete) ?? [];
  const hasInputs = (each: StoredObject): boolean =>
    tokenOf(each.urn) === tokenOf(urn) && sameProperties(storedProperties(each.inputs) ?? null, fromStruct(olds));
  const own = objects.find((each) => each.urn === urn);
  const [former, twin] = own ? [own] : objects.filter(hasInputs);
  return twin ? undefined : former;
}

const kindOf = (value: Value): string => (typeof value === "object" && value ? value.kind : typeof value);

/**
 * Where an output stands for an input and differs from it. A plugin may hold a set in another order than the program,
 * so a list of several elements counts only as a whole.
 */
function driftIn({ drift, old, new: now, properties: [, , inputs] }: Edit): Path[] {
  const isSingle = (path: Path): boolean => [old, now].every((side) => itemsOf(valueAt(side, path)).length === 1);
  const places = drift.map((path) => {
    const position = path.findIndex((step, at) => typeof step === "number" && !isSingle(path.slice(0, at)));
    return position < 0 ? path : path.slice(0, position);
  });
  return distinct(places).filter((path) => {
    const [output, input] = [valueAt(old, path), valueAt(now, path)];
    return inputs?.has(String(path[0])) && output !== null && (input === null || kindOf(input) === kindOf(output));
  });
}

function edited<R extends DiffRequest | UpdateRequest>(request: R, { inputs, drift }: Ignoring): R {
  const { olds, oldInputs, news } = request;
  // A plugin that knows its own state, as Pulumi's Go bridge does, finds by these the drift that outputs do not show.
  const properties = [olds, oldInputs, news].map(fromStruct);
  const hints = [...inputs, ...drift].filter(
    (path) => path.every(isWritable) && outsideSecrets(path.slice(0, -1), properties).length === path.length - 1,
  );
  return {
    ...request,
    news: restored(restored(news, oldInputs, inputs), olds, drift),
    oldInputs: restored(oldInputs, olds, drift),
    ignoreChanges: [...new Set([...request.ignoreChanges, ...hints.map(formatPath)])],
  };
}

/** The same calls, with what the rules ignore taken out first. A type without such a rule keeps its bytes. */
export function withIgnores(wrapper: Wrapper, calls: Record<string, Interceptor>): Record<string, Interceptor> {
  const { history, rulebook, tell } = wrapper;
  const ignoring = new Map<string, Ignoring>();
  const inner = (method: string, bytes: Buffer, forward: Forward): Promise<Uint8Array> =>
    calls[method]?.(bytes, forward) ?? forward(bytes);

  /** The first `Check` fills in the plugin's defaults. The second has it derive the rest, such as `tagsAll`, anew. */
  async function check(bytes: Buffer, forward: Forward): Promise<Buffer> {
    const response = await forward(bytes);
    const { urn, olds: stored } = decode(wire.CheckSchema, bytes);
    const rules = await rulebook.forType(urn);
    if (stored.length === 0 || !rules.mayIgnore) return response;
    const request = decode(CheckRequestSchema, bytes);
    const { inputs, failures } = decode(CheckResponseSchema, response);
    if (failures.length > 0) return response;
    const object = await storedFor(wrapper, rules, request);
    const olds = toStruct(storedProperties(object?.outputs) ?? new Map());
    const edit = editIn(
      create(DiffRequestSchema, { urn, id: object?.id ?? "", olds, oldInputs: request.olds, news: inputs }),
    );
    // Without the outputs no condition can be trusted. `Diff` has them.
    const matches = rules.ignoresByState && !object ? [] : matchesIn(rules, edit, edit.paths, object?.urn);
    const paths = matches.flatMap(({ around }) => around);
    if (paths.length === 0) return response;
    ignoring.set(urn, { ...NOTHING, inputs: paths, reasons: reasonsIn(matches) });
    return forward(encode(CheckRequestSchema, { ...request, news: restored(request.news, request.olds, paths) }));
  }

  return {
    ...calls,
    Check: (bytes, forward) =>
      inner("Check", bytes, (sent, path) => (sent === bytes && !path ? check(bytes, forward) : forward(sent, path))),
    async Diff(bytes, forward) {
      const { urn, id } = decode(wire.DiffSchema, bytes);
      const rules = await rulebook.forType(urn);
      if (!rules.mayIgnore) return inner("Diff", bytes, forward);
      const request = decode(DiffRequestSchema, bytes);
      const edit = editIn(request);
      const purpose = history.purposeOfDiff(edit);
      if (purpose === "comparison") return inner("Diff", bytes, forward);

      const checked = ignoring.get(urn) ?? NOTHING;
      const drifted = driftIn(edit);
      const previousAddress = purpose === "change" ? await previousAddressOf(wrapper, urn, id, rules) : undefined;
      const matches = matchesIn(rules, edit, distinct([...edit.paths, ...drifted]), previousAddress);
      const inputs = distinct([...checked.inputs, ...matches.flatMap(({ around }) => around)]);
      if (inputs.length === 0) return inner("Diff", bytes, forward);
      const found = {
        ...checked,
        inputs,
        drift: drifted.filter((path) => inputs.some((each) => startsWith(path, each))),
      };
      const response = await inner("Diff", encode(DiffRequestSchema, edited(request, found)), forward);
      if (purpose === "dependent") return response;

      ignoring.set(urn, found);
      const diff = pluginDiffIn(response);
      const isReplaced = diff.kind === "given" && diff.forced.length > 0;
      const reasons = merged([...checked.reasons, ...(await reported(reasonsIn(matches), () => forward(bytes)))]);
      for (const { level, message } of notesOf(isReplaced ? [] : reasons, edit)) await tell(level, message, urn);
      return response;
    },
    Update(bytes, forward) {
      const found = ignoring.get(decode(wire.UpdateSchema, bytes).urn);
      const sent = found ? encode(UpdateRequestSchema, edited(decode(UpdateRequestSchema, bytes), found)) : bytes;
      return inner("Update", sent, forward);
    },
  };
}

/** An output may be only another spelling of its input. So the plugin is asked what it would have changed. */
async function reported(reasons: readonly RuleReason[], diff: () => Promise<Buffer>): Promise<RuleReason[]> {
  if (pathsOf(reasons).length === 0) return [];
  const own = await diff().then(pluginDiffIn, () => undefined);
  const changed = own?.kind === "given" ? own.changed : undefined;
  return narrowed(reasons, (path) => changed?.some((each) => overlap(each, path)) ?? true);
}
