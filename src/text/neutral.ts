// Text from a provider or a user, made unable to steer a terminal.

/** Control characters other than tab and newline, and the marks that reorder text. */
const UNSAFE = /(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text that cannot drive a terminal. The escapes are JSON's, so JSON text keeps its meaning. */
export function neutral(text: string): string {
  const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(UNSAFE, escaped);
}

/** A provider's words on one line, unable to steer a terminal. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim();
