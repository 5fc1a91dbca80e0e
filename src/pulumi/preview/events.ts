// The file that `--event-log` writes: EngineEvent in sdk/go/common/apitype/events.go, one a line. It has every step,
// whatever Pulumi displays meanwhile, but few of a resource's options. Those come from the stack's export.
import { createReadStream, existsSync } from "node:fs";
import { createInterface } from "node:readline";
import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import { type Diagnostic, diagnosticJson, type Preview, type State, type Step, stateJson, texts } from "./preview.js";

const stepJson = z.object({
  op: z.string(),
  urn: z.string(),
  old: z.nullish(stateJson),
  new: z.nullish(stateJson),
  diffs: texts,
  keys: texts,
  detailedDiff: z.nullish(z.record(z.string(), z.object({ diffKind: z.string() }))),
});

const eventJson = z.object({
  resourcePreEvent: z.optional(z.object({ metadata: stepJson })),
  resOutputsEvent: z.optional(z.object({ metadata: stepJson, planning: z.nullish(z.boolean()) })),
  diagnosticEvent: z.optional(diagnosticJson),
  summaryEvent: z.optional(z.object({})),
});

export interface Events {
  readonly steps: readonly Step[];
  readonly diagnostics: readonly Diagnostic[];
  /** The objects whose delete the engine has finished, and not only previewed. */
  readonly deleted: readonly State[];
  /** The log is whole, and goes on to the engine's summary. The run may still have failed. */
  readonly isComplete: boolean;
}

function parseEvent(line: string): z.infer<typeof eventJson> | undefined {
  try {
    return eventJson.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

export async function readEvents(path: string): Promise<Events> {
  const started: z.infer<typeof stepJson>[] = [];
  const outputs = new Map<string, unknown>();
  const diagnostics: Diagnostic[] = [];
  const deleted: State[] = [];
  let [hasSummary, isDamaged] = [false, false];
  for await (const line of existsSync(path) ? createInterface({ input: createReadStream(path) }) : []) {
    const event = parseEvent(line);
    const [pre, done] = [event?.resourcePreEvent?.metadata, event?.resOutputsEvent?.metadata];
    if (pre) started.push(pre);
    if (done?.op === "update" || done?.op === "create-replacement") outputs.set(done.urn, done.new?.outputs);
    if (done?.old && done.op.startsWith("delete") && !event?.resOutputsEvent?.planning) deleted.push(done.old);
    if (event?.diagnosticEvent) diagnostics.push(event.diagnosticEvent);
    hasSummary ||= event?.summaryEvent !== undefined;
    isDamaged ||= event === undefined;
  }
  const steps = started.map(
    (step): Step => ({
      op: step.op,
      urn: step.urn,
      old: step.old ?? undefined,
      new: step.new ? { ...step.new, outputs: outputs.get(step.urn) } : undefined,
      diffs: step.diffs ?? [],
      keys: step.keys ?? [],
      detailedDiff: Object.entries(step.detailedDiff ?? {}).map(([at, { diffKind }]) => [at, diffKind]),
    }),
  );
  return { steps, diagnostics, deleted, isComplete: hasSummary && !isDamaged };
}

/** The events of a run with the resources that the stack held before it. */
export function previewOf(
  { steps, diagnostics }: Pick<Events, "steps" | "diagnostics">,
  stored: readonly State[],
  isDestroy = false,
): Preview {
  const byUrn = new Map<string, State[]>();
  for (const state of stored) byUrn.set(state.urn, [...(byUrn.get(state.urn) ?? []), state]);
  const seen = new Set<State>();
  // The engine gives an aliased resource its new URN before it deletes the replaced object.
  const formerUrns = new Map(steps.flatMap(({ urn, old }) => (old && old.urn !== urn ? [[urn, old.urn]] : [])));
  const imported = new Set(steps.flatMap(({ op, urn }) => (op.startsWith("import") ? urn : [])));

  function withOptions(step: Step): Step {
    const { old, op } = step;
    if (!old || imported.has(step.urn)) return step;
    const all = [old.urn, formerUrns.get(old.urn) ?? ""].flatMap((urn) => byUrn.get(urn) ?? []);
    const live = all.filter((each) => !each.delete);
    // A refresh may have given the live object another ID.
    const state = op.includes("-replaced")
      ? (all.find((each) => each.id === old.id && !seen.has(each)) ?? all.find(({ id }) => id === old.id) ?? live[0])
      : (live[0] ?? all[0]);
    if (!state && op.startsWith("delete"))
      throw new UserError(`the stack changed during the preview: its state lacked ${old.urn}. Run the command again.`);
    if (state && (op !== "refresh" || old.urn !== step.urn)) seen.add(state);
    // Where two objects share a URN and an ID, only the event is sure to be about the right one.
    return { ...step, old: { ...state, ...old, retainOnDelete: old.retainOnDelete } };
  }

  const listed = steps.map(withOptions);
  const untouched = stored
    .filter((state) => !seen.has(state) && !state.delete)
    .map((old): Step => ({ op: "same", urn: old.urn, old, new: old, diffs: [], keys: [], detailedDiff: [] }));
  return { steps: [...listed, ...untouched], diagnostics, hasReplacementSteps: true, hasSames: true, isDestroy };
}
