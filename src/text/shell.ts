const PLAIN_WORD = /^[\w@%+=:,./-]+$/;
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u;

const hex = (byte: number): string => `\\x${byte.toString(16).padStart(2, "0")}`;

/** In single quotes, which every POSIX shell reads, whatever the text holds. */
export const shellQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

function quoted(word: string): string {
  if (PLAIN_WORD.test(word)) return word;
  if (!UNPRINTABLE.test(word)) return shellQuoted(word);
  // Output escapes such characters, so they are written in the one form that a shell reads back.
  const escaped = [...word].map((char) =>
    UNPRINTABLE.test(char) ? [...Buffer.from(char)].map(hex).join("") : char.replace(/['\\]/, "\\$&"),
  );
  return `$'${escaped.join("")}'`;
}

/** A command as one line that a POSIX shell splits into these very words. */
export const shellLine = (words: readonly string[]): string => words.map(quoted).join(" ");
