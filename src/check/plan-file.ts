// Tells what kind of file was given as a plan. Whatever is not a whole plan is refused, or it would pass as "no deletes".

import { createReadStream } from "node:fs";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { formatLimit } from "../text/numbers.js";
import { shellLine } from "../text/shell.js";
import { decodeText } from "../yaml/text.js";
import { jsonAt, parseJson } from "./json-input.js";

/** V8 holds no longer string than 512 MiB. */
export const MOST_PLAN_BYTES = 500 * 2 ** 20;

export const MAKE_A_PLAN =
  "`tofu plan -out=tfplan && tofu show -json tfplan > plan.json` (or the same with `terraform`)";

const MAKE_A_PREVIEW = "`pulumi preview --json --show-replacement-steps --show-sames > preview.json`";

export type PlanFile =
  | { readonly kind: "terraform" | "pulumi"; readonly json: unknown }
  | { readonly kind: "saved"; readonly bytes: Buffer };

function refusal(name: string, what: string, engine?: "terraform" | "pulumi"): UserError {
  const ways = [
    ...(engine === "pulumi" ? [] : [`Make a plan with ${MAKE_A_PLAN}.`]),
    ...(engine === "terraform" ? [] : [`Make a preview with ${MAKE_A_PREVIEW}.`]),
  ];
  return new UserError([`${name} ${what}.`, ...ways].join("\n  "));
}

/** `-` is standard input. A pipe has no size to ask for, so the limit is held while reading. */
export async function readPlanBytes(path: string, name: string): Promise<Buffer> {
  if (path === "-" && process.stdin.isTTY) throw refusal(name, "is a terminal, and no plan was piped in");
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 22 })) {
      size += chunk.length;
      if (size > MOST_PLAN_BYTES) throw new Error(`it is larger than ${formatLimit(MOST_PLAN_BYTES)}`);
      chunks.push(chunk);
    }
  } catch (error) {
    if (codeOf(error) === "ENOENT") throw refusal(name, "does not exist");
    if (codeOf(error) === "EISDIR") throw refusal(name, "is a folder");
    throw new UserError(`cannot read ${name}: ${messageOf(error)}.`);
  }
  return Buffer.concat(chunks);
}

const hasAny = (json: unknown, ...keys: string[]): boolean => keys.some((key) => jsonAt(json, key) !== undefined);

/** What `plan -out` writes for a run on HCP Terraform (internal/cloud/cloudplan/saved_plan.go). */
function bookmarkRefusal(json: unknown, name: string): UserError {
  const api = `https://${jsonAt(json, "hostname")}/api/v2`;
  const curl = (url: string): string => `curl -fsSL -H "Authorization: Bearer $TFE_TOKEN" ${url}`;
  const ofRun = `${curl(shellLine([`${api}/runs/${jsonAt(json, "run_id")}`]))} | jq -r .data.relationships.plan.data.id`;
  return new UserError(
    [
      `${name} only names a run on HCP Terraform, where the plan is. With admin rights on the workspace, run:`,
      `  ${shellLine(["terraform", "show", "-json", name])} > plan.json`,
      "Without them, get the redacted plan, which can be checked too:",
      `  plan=$(${ofRun})`,
      `  ${curl(`${shellLine([`${api}/plans/`])}"$plan"/json-output-redacted`)} > plan.json`,
    ].join("\n  "),
  );
}

function refuseOtherJson(json: unknown, name: string): void {
  if (hasAny(json, "remote_plan_format")) throw bookmarkRefusal(json, name);
  if (hasAny(json, "@level")) throw refusal(name, "holds the events that `plan -json` prints, not a plan", "terraform");
  if (hasAny(json, "sequence")) throw refusal(name, "holds the engine's events, not a preview", "pulumi");
  if (hasAny(json, "deployment", "checkpoint")) throw refusal(name, "is a stack's state, not a preview", "pulumi");
  if (hasAny(json, "resourcePlans", "manifest"))
    throw refusal(name, "is an update plan from `--save-plan`, which lacks the stored values", "pulumi");
}

export function classifyJson(json: unknown, name: string): PlanFile {
  if (hasAny(json, "format_version", "plan_format_version", "lineage")) return { kind: "terraform", json };
  if (hasAny(json, "steps", "changeSummary", "diagnostics")) return { kind: "pulumi", json };
  refuseOtherJson(json, name);
  throw refusal(name, "is JSON, but neither a plan nor a preview");
}

function refuseText(text: string, name: string): never {
  if (text === "") throw refusal(name, "is empty: the command that was to write it may have failed");
  const [first = ""] = text.split("\n", 1);
  const firstJson = parseJson(first);
  refuseOtherJson(firstJson, name);
  if (firstJson !== undefined && text.startsWith("{"))
    throw refusal(name, "has more after its first JSON document. Check one plan at a time");
  if (text.startsWith("{"))
    throw refusal(name, "is not whole JSON: it was cut short or edited, or other output got into it");
  if (/^\{/m.test(text))
    throw refusal(name, "has other output before its JSON, such as a wrapper's or what went to standard error");
  throw refusal(name, "is not JSON, and not a saved plan");
}

export function classifyBytes(bytes: Buffer, name: string): PlanFile {
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") return { kind: "saved", bytes };
  let text: string;
  try {
    text = decodeText(bytes, name).text.trim();
  } catch {
    throw refusal(name, "is not a saved plan, and neither UTF-8 nor UTF-16 with a byte order mark");
  }
  const json = parseJson(text);
  if (json === undefined) refuseText(text, name);
  // OpenTofu's encryption wraps a plan and a state alike, but only a state keeps its `lineage` outside.
  if (hasAny(json, "encrypted_data") && !hasAny(json, "lineage")) return { kind: "saved", bytes };
  return classifyJson(json, name);
}
