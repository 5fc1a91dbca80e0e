import { StringDecoder } from "node:string_decoder";

/** A longer line is cut into pieces. */
export const MAX_LINE_LENGTH = 1024 * 1024;
const KEPT_LINES = 40;
const KEPT_LINE_LENGTH = 500;

/** Turns the chunks of a stream into lines. Call it with no chunk at the end. */
export function lineSplitter(onLine: (line: string) => void): (chunk?: Uint8Array) => void {
  const decoder = new StringDecoder();
  let rest = "";
  return (chunk) => {
    const lines = (rest + (chunk ? decoder.write(Buffer.from(chunk)) : decoder.end())).split("\n");
    rest = lines.pop() ?? "";
    if (rest.length > MAX_LINE_LENGTH || (!chunk && rest !== "")) {
      lines.push(rest);
      rest = "";
    }
    for (const line of lines) onLine(line);
  };
}

/** A provider's line of output as a person reads it. Its structured log entries are JSON. */
export function readableLine(line: string): string {
  if (!line.startsWith("{")) return line;
  try {
    const { "@level": level, "@message": message, ...fields }: Record<string, unknown> = JSON.parse(line);
    if (typeof level !== "string") return line;
    const details = Object.entries(fields).filter(([key]) => !key.startsWith("@"));
    const spelt = details.map(([key, value]) => ` ${key}=${typeof value === "string" ? value : JSON.stringify(value)}`);
    return `[${level.toUpperCase()}] ${message}${spelt.join("")}`;
  } catch {
    return line;
  }
}

/** Whether a line is a log entry of the finest level, of which a provider writes dozens for each call. */
export const isTrace = (line: string): boolean =>
  line.includes('"@level":"trace"') || line.slice(0, 40).includes("[TRACE]");

const isDebug = (line: string): boolean => line.includes('"@level":"debug"') || line.slice(0, 40).includes("[DEBUG]");

/** The end of a provider's output, for the report of a crash. Of a Go panic it is the start that tells. */
export class LastOutput {
  #lines: string[] = [];
  #panicked = false;

  add(line: string): void {
    if (!this.#panicked && /^(panic|fatal error): /.test(line)) [this.#lines, this.#panicked] = [[], true];
    // Debug entries may hold whole requests, credentials included.
    if ((this.#panicked && this.#lines.length >= KEPT_LINES) || isTrace(line) || isDebug(line)) return;
    if (this.#lines.push(line) > KEPT_LINES) this.#lines.shift();
  }

  /** A paragraph to append to an error, or nothing. */
  toString(): string {
    const text = this.#lines.map((line) => `  ${readableLine(line).slice(0, KEPT_LINE_LENGTH)}`).join("\n");
    return text.trim() === "" ? "" : `\nIts last output:\n${text.trimEnd()}`;
  }
}
