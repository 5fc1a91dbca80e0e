import { codeOf } from "../errors/user-error.js";
import { neutral } from "../text/neutral.js";
import { hasLostTerminal } from "./hang-up.js";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Style = keyof typeof STYLES;

export function hasColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return FORCE_COLOR !== "0" && FORCE_COLOR !== "false";
  return stream.isTTY === true && TERM !== "dumb";
}

/** A piece of a line. Colour is applied here alone, after the text has been made harmless. */
export type Span = string | { readonly style: Style; readonly text: string };

export const styled = (style: Style, text: string): Span => ({ style, text });

function writeLine(stream: NodeJS.WriteStream, spans: readonly Span[]): void {
  const pieces = spans.map((span) => {
    if (typeof span === "string") return neutral(span);
    return hasColour(stream) ? `\x1b[${STYLES[span.style]}m${neutral(span.text)}\x1b[0m` : neutral(span.text);
  });
  stream.write(`${pieces.join("")}\n`);
}

/** A result, to stdout, followed by a newline. */
export const print = (...spans: Span[]): void => writeLine(process.stdout, spans);

/** Progress or advice, to stderr. */
export const note = (...spans: Span[]): void => writeLine(process.stderr, spans);

export const warn = (message: string): void => note(styled("yellow", "warning:"), ` ${message}`);

export const printError = (message: string): void => note(styled("red", "error:"), ` ${message}`);

/** A reader that leaves early, as `head` does, is no failure, and nor is a closed terminal. Output lost in any other way is one. */
export function watchOutput(onLoss: (error: Error) => void): void {
  process.stdout.on("error", (error) => codeOf(error) === "EPIPE" || hasLostTerminal() || onLoss(error));
  process.stderr.on("error", () => {});
}
