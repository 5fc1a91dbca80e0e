// One `pulumi up`, `preview`, `refresh` or `destroy` under `spandrel exec`, and what its steps share.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Planned } from "../../gate/engine.js";
import type { Listener } from "../../gate/request.js";
import type { Stdio } from "../../process/descriptors.js";
import { type Command, runAttached } from "../../process/run.js";
import { lintForRun } from "../../rules/lint/run.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { type Events, previewOf } from "../preview/events.js";
import type { Preview, State } from "../preview/preview.js";
import { planOf } from "../preview/read-preview.js";
import { type Flag, flagValue, type Operation, toArgs } from "./command-line.js";

export interface Run {
  readonly command: Command;
  readonly operation: Operation;
  readonly flags: readonly Flag[];
  /** Where Pulumi runs, after `--cwd`. */
  readonly cwd: string;
  /** The project's folder. */
  readonly dir: string;
  readonly ruleSet: RuleSet;
  readonly allowed: readonly string[];
  readonly listener: Listener;
  /** A folder that only this user can read. It is removed when the run ends. */
  readonly scratch: string;
}

export const runPulumi = ({ command }: Run, name: Operation, flags: readonly Flag[], stdio?: Stdio): Promise<number> =>
  runAttached({ ...command, args: [name, ...toArgs(flags)] }, stdio);

/** The flags with an event log, and its path. There is none if the user's own goes to a socket or a device. */
export function eventLogOf(run: Run, flags: readonly Flag[], name: string): { flags: readonly Flag[]; path?: string } {
  const own = flagValue(flags, "event-log");
  if (!own) {
    const path = join(run.scratch, `${name}.jsonl`);
    return { flags: [...flags, { name: "event-log", value: path }], path };
  }
  const path = resolve(run.cwd, own);
  const isFile = !own.startsWith("tcp://") && statSync(path, { throwIfNoEntry: false })?.isFile() !== false;
  return isFile ? { flags, path } : { flags };
}

export interface Previewed extends Planned {
  readonly preview: Preview;
  /** The stack's state before the preview. */
  readonly stored: readonly State[];
}

export async function readPreview(run: Run, events: Events, stored: readonly State[]): Promise<Previewed> {
  const { dir, ruleSet, allowed } = run;
  const preview = previewOf(events, stored, run.operation === "destroy");
  const plan = await planOf(preview, { dir, ruleSets: [ruleSet], allowed });
  // Spandrel's plugins lint the same rules, and Pulumi has shown what they said.
  const linted = lintForRun(ruleSet, plan.known).filter(
    (warning) => !events.diagnostics.some(({ message }) => message?.includes(warning)),
  );
  return {
    plan: { ...plan, warnings: [...linted, ...plan.warnings] },
    preview,
    stored,
    noted: undefined,
    isBehindSpandrel: plan.isBehindSpandrel,
    keyOf: ({ change, id, deposed }) =>
      JSON.stringify([change.previousAddress ?? change.address, change.type, id, deposed]),
  };
}
