// One `pulumi up`, `preview`, `refresh` or `destroy` under `spandrel exec`, and what its steps share.

import { join } from "node:path";
import type { Planned } from "../../gate/engine.js";
import type { Listener } from "../../gate/request.js";
import { readPulumiFile, settingsOf } from "../../layout/pulumi-file.js";
import type { RunOptions } from "../../policy/options.js";
import type { Stdio } from "../../process/descriptors.js";
import { locate } from "../../process/locate.js";
import { type Command, runAttached } from "../../process/run.js";
import { lintForRun } from "../../rules/lint/run.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { parseUrn } from "../../text/urn.js";
import { pluginOfProvider } from "../mapping/fetch.js";
import { type Events, previewOf, readEvents } from "../preview/events.js";
import type { Preview, State } from "../preview/preview.js";
import { type PulumiPlan, planOf } from "../preview/read-preview.js";
import { keyOf } from "./backstop.js";
import { type Flag, type Operation, toArgs, without } from "./command-line.js";
import type { CallersLog } from "./event-log.js";
import type { Fronts } from "./fronts.js";
import { type OpenSession, type PluginUse, type Session, writeSession } from "./session.js";

export interface Run {
  readonly command: Command;
  readonly operation: Operation;
  readonly flags: readonly Flag[];
  /** The names of the newer flags that `up` has and `preview` lacks. */
  readonly updateOnly: readonly string[];
  readonly callersLog: CallersLog | undefined;
  /** Where Pulumi runs, after `--cwd`. */
  readonly cwd: string;
  /** The project's folder. */
  readonly dir: string;
  readonly rulesDir: string;
  readonly ruleSet: RuleSet;
  readonly options: RunOptions;
  readonly listener: Listener;
  /** A folder that only this user can read. It is removed when the run ends. */
  readonly scratch: string;
  readonly fronts: Fronts;
}

export const fullPathOf = ({ program, env }: Command): string => locate(program, env) ?? program;

/** Tells the plugins of the next step about the run. `states` are the resources that are known by then. */
export function openStep(run: Run, step: Session["step"], states: readonly State[]): OpenSession {
  const { command, dir, rulesDir, scratch } = run;
  const uses = states
    .filter(({ type }) => type.startsWith("pulumi:providers:"))
    .map(({ type, inputs }) => pluginOfProvider(type, inputs))
    .map(({ name, version, server, parameters: made }): PluginUse => {
      return { name, version, server, package: made && { name: made.name, version: made.version } };
    });
  const file = readPulumiFile(dir);
  const projects = [(file && settingsOf(file).name) ?? [], ...states.map(({ urn }) => parseUrn(urn).project)];
  const session: Session = {
    version: 1,
    program: fullPathOf(command),
    startDir: process.cwd(),
    dir,
    rulesDir,
    stack: states[0] && parseUrn(states[0].urn).stack,
    projects: [...new Set(projects.flat())],
    plugins: uses,
    step,
  };
  writeSession(scratch, session);
  return { ...session, folder: scratch };
}

/** One start of Pulumi. */
export interface Call {
  readonly operation: Operation;
  readonly flags: readonly Flag[];
  /** The name of its event log in the run's folder. */
  readonly name: string;
  /** Whether a caller's own `--event-log` gets its events too. */
  readonly isFollowed: boolean;
  readonly env?: NodeJS.ProcessEnv | undefined;
  readonly stdio?: Stdio | undefined;
}

export const logPath = ({ scratch }: Run, name: string): string => join(scratch, `${name}.jsonl`);

/** There are no events if the caller's log takes them, and is a device or a pipe. */
export async function runPulumi(run: Run, call: Call): Promise<{ status: number; events?: Events; log?: string }> {
  const start = (log: string): Promise<number> => {
    const args = [call.operation, `--event-log=${log}`, ...toArgs(without(call.flags, "event-log"))];
    return runAttached(
      { ...run.command, args, env: run.fronts.onPath({ ...run.command.env, ...call.env }) },
      call.stdio,
    );
  };
  const own = logPath(run, call.name);
  const { result: status, path } =
    call.isFollowed && run.callersLog
      ? await run.callersLog.follow(own, start)
      : { result: await start(own), path: own };
  return path === undefined ? { status } : { status, events: await readEvents(path), log: path };
}

export interface Previewed extends Planned {
  readonly plan: PulumiPlan;
  readonly preview: Preview;
  /** The stack's state before the preview. */
  readonly stored: readonly State[];
}

export async function readPreview(run: Run, events: Events, stored: readonly State[]): Promise<Previewed> {
  const { dir, ruleSet, options, fronts } = run;
  const preview = previewOf(events, stored, run.operation === "destroy");
  const plan = await planOf(preview, { dir, ruleSets: [ruleSet], allowed: options.allowed, fronts });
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
    wasBehindSpandrel: plan.wasBehindSpandrel,
    keyOf: ({ change, id, deposed }) => keyOf(change.address, deposed === undefined ? undefined : id),
  };
}
