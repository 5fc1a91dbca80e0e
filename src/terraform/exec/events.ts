// The events of `-json`, which two steps must give as one apply would.
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Operation } from "./command-line.js";
import type { EngineName } from "./programs.js";

/** The apply of a saved plan starts with events that the plan has given, and does not know that it is a `destroy`. */
export function afterPlanEvents({ subcommand }: Operation, line: string): string {
  let event: { type?: string; changes?: { remove?: number } } | null;
  try {
    event = JSON.parse(line);
  } catch {
    return `${line}\n`;
  }
  if (event?.type === "version" || event?.type === "planned_change") return "";
  if (event?.type === "outputs" && subcommand === "destroy") return "";
  if (event?.type !== "change_summary" || subcommand !== "destroy") return `${line}\n`;
  const message = `Destroy complete! Resources: ${event.changes?.remove} destroyed.`;
  return `${JSON.stringify({ ...event, "@message": message, changes: { ...event.changes, operation: "destroy" } })}\n`;
}

export function relayEvents(operation: Operation, input: Readable | null): void {
  if (input) createInterface({ input }).on("line", (line) => process.stdout.write(afterPlanEvents(operation, line)));
}

/** For a reader of the events, to whom the run would otherwise seem to end well. */
export function errorEvent(engine: EngineName, summary: string, detail: string): string {
  const common = { "@level": "error", "@message": `Error: ${summary}`, "@module": `${engine}.ui` };
  const diagnostic = { severity: "error", summary, detail };
  return `${JSON.stringify({ ...common, "@timestamp": new Date().toISOString(), diagnostic, type: "diagnostic" })}\n`;
}
