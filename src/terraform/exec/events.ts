// The events of `-json`, which two steps must give as one apply would.
import { constants, openSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type Operation, optionValue } from "./command-line.js";
import type { Folder } from "./installed.js";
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

/** The descriptor of the file that `-json-into` names. It stays open until this process ends. */
let eventsFile: number | undefined;

/**
 * Adds to the file of `-json-into`, if there is one. The first call empties it, as the engine would. It then stays open,
 * so that the reader of a named pipe does not see the end of the events between two steps.
 */
export function writeEventsInto({ dir }: Pick<Folder, "dir">, operation: Operation, text: string): void {
  const name = optionValue(operation, "json-into");
  if (!name) return;
  const { O_APPEND, O_CREAT, O_TRUNC, O_WRONLY } = constants;
  eventsFile ??= openSync(resolve(dir, name), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0o600);
  writeFileSync(eventsFile, text);
}

/** For a reader of the events, to whom the run would otherwise seem to end well. */
export function errorEvent(engine: EngineName, summary: string, detail: string): string {
  const common = { "@level": "error", "@message": `Error: ${summary}`, "@module": `${engine}.ui` };
  const diagnostic = { severity: "error", summary, detail };
  return `${JSON.stringify({ ...common, "@timestamp": new Date().toISOString(), diagnostic, type: "diagnostic" })}\n`;
}
