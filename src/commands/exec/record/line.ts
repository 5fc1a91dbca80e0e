// One run as the record holds it. schemas/spandrel.record.schema.json says the same to its readers.
import { hostname, userInfo } from "node:os";
import { risksIn } from "../../../check/headline.js";
import { reportToJson } from "../../../check/json.js";
import type { PlanCheck } from "../../../check/json-types.js";
import type { Report } from "../../../check/report.js";
import { accountOf } from "../../../gate/account.js";
import type { Ending, Finished } from "../../../gate/result.js";
import type { CitedRule } from "../../../lifecycle/reason.js";
import { wasSignalled } from "../../../process/run.js";
import { withoutSecrets } from "./command.js";

const VERSION = 1;

/** Who has started the job or `sudo`, under GitHub Actions, GitLab and Atlantis. */
const ACTOR_VARIABLES = ["GITHUB_TRIGGERING_ACTOR", "GITHUB_ACTOR", "GITLAB_USER_LOGIN", "USER_NAME", "SUDO_USER"];

interface Lifted {
  readonly address: string;
  /** Left out for an `allow` that comes before every rule that would have matched. */
  readonly rule?: string | undefined;
  /** A flag, which stands for its variable too, or the place of an `allow`. */
  readonly by: string;
  readonly because?: string | undefined;
}

interface Deleted {
  readonly address: string | null;
  readonly type: string;
  readonly id: string | null;
}

export interface RecordLine {
  readonly version: typeof VERSION;
  readonly time: string;
  readonly endTime: string;
  readonly user: string;
  readonly actor: string | undefined;
  readonly host: string;
  readonly dir: string;
  readonly command: readonly string[];
  readonly workspace: string | null;
  readonly outcome: Ending["kind"] | "unchecked";
  readonly status: number;
  readonly report: PlanCheck | null;
  readonly lifted: readonly Lifted[];
  readonly deleted: readonly Deleted[];
  readonly mayHaveDeletedMore?: true | undefined;
}

export interface Recorded {
  readonly start: Date;
  readonly command: readonly string[];
  readonly status: number;
  /** Undefined if an error came before the gate. */
  readonly ended: Finished | number | undefined;
}

/** A container may run as a number that no user has. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

const placeOf = ({ file, line }: CitedRule): string => `${file}:${line}`;

function liftedIn(report: Report): Lifted[] {
  return risksIn(report).flatMap(({ resource: { change }, reasons }) =>
    reasons.flatMap((reason): Lifted[] => {
      if (reason.kind !== "lifted" && reason.kind !== "allow") return [];
      const [rule, by] = reason.kind === "lifted" ? [reason.rule, reason.by] : [reason.overrules, reason.rule];
      const flag = (reason.kind === "lifted" && reason.flag) || "--allow";
      return [
        { address: change.address, rule: rule && placeOf(rule), by: by ? placeOf(by) : flag, because: by?.because },
      ];
    }),
  );
}

function outcomeOf(ended: Recorded["ended"]): RecordLine["outcome"] {
  if (typeof ended !== "object") return ended === undefined ? "error" : "unchecked";
  const { kind } = ended.result.ending;
  return wasSignalled() && (kind === "plan-failed" || kind === "apply-failed") ? "interrupted" : kind;
}

type Findings = Pick<RecordLine, "workspace" | "report" | "lifted" | "deleted" | "mayHaveDeletedMore">;

function findingsOf({ result, wording }: Finished): Findings {
  const { checked, events } = result;
  const account = accountOf(result);
  // Under `--skip-denied` the denials are those of the whole plan.
  const denials = [...(checked?.report.skipped?.whole.denials ?? []), ...account.denials];
  const report = checked && { ...account, denials, warnings: checked.report.warnings };
  return {
    workspace: checked?.planned.plan.workspace ?? null,
    report: report ? reportToJson(report, wording.program) : null,
    lifted: checked ? liftedIn(account) : [],
    deleted: events.flatMap((event) =>
      event.kind === "deleted" ? { address: event.address ?? null, type: event.type, id: event.id ?? null } : [],
    ),
    mayHaveDeletedMore: events.some(({ kind }) => kind === "deletes-unseen") || undefined,
  };
}

export function lineOf({ start, command, status, ended }: Recorded): RecordLine {
  const unseen = { workspace: null, report: null, lifted: [], deleted: [] };
  return {
    version: VERSION,
    time: start.toISOString(),
    endTime: new Date().toISOString(),
    user: userName(),
    actor: ACTOR_VARIABLES.map((name) => process.env[name]).find(Boolean),
    host: hostname(),
    dir: process.cwd(),
    command: withoutSecrets(command),
    outcome: outcomeOf(ended),
    status,
    ...(typeof ended === "object"
      ? findingsOf(ended)
      : { ...unseen, mayHaveDeletedMore: ended === undefined ? undefined : true }),
  };
}
