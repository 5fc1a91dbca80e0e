import { readFileSync, statSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";

export const LARGEST_FILE_MIB = 16;

/** A text file with what it takes to write it back as it was saved. */
export interface TextFile {
  /** How messages name the file. */
  readonly name: string;
  /** Without a byte order mark; line endings are as in the file. */
  readonly text: string;
  readonly encoding: "utf-8" | "utf-16le" | "utf-16be";
  readonly bom: boolean;
}

/** A path as messages show it: relative, if it is below the working directory. */
export function shownPath(path: string): string {
  const short = relative(process.cwd(), path);
  return short === "" || short.startsWith("..") || isAbsolute(short) ? path : short;
}

function readBytes(path: string, name: string): Buffer | undefined {
  try {
    const file = statSync(path);
    if (!file.isFile()) throw new Error("it is not a regular file");
    if (file.size > LARGEST_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${LARGEST_FILE_MIB} MiB`);
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new UserError(`cannot read ${name}: ${messageOf(error)}`);
  }
}

/** Undefined if the file is missing. */
export function readText(path: string): TextFile | undefined {
  const name = shownPath(path);
  const bytes = readBytes(path, name);
  return bytes && decodeText(bytes, name);
}

export function decodeText(bytes: Buffer, name: string): TextFile {
  const start = bytes.toString("hex", 0, 3);
  const encoding = start.startsWith("fffe") ? "utf-16le" : start.startsWith("feff") ? "utf-16be" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (text.includes("\0")) throw new Error("not text");
    return { name, text, encoding, bom: encoding !== "utf-8" || start === "efbbbf" };
  } catch {
    throw new UserError(`${name} is neither UTF-8 nor UTF-16 with a byte order mark. Save it as UTF-8.`);
  }
}

export function encodeText({ text, encoding, bom }: TextFile): Buffer {
  const bytes = Buffer.from(bom ? `\ufeff${text}` : text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

export function withLineEndingsOf(model: string, text: string): string {
  return model.includes("\r\n") ? text.replaceAll(/\r?\n/g, "\r\n") : text;
}

/** What a file that does not exist yet is edited from. */
export function emptyFile(path: string): TextFile {
  return { name: shownPath(path), text: "", encoding: "utf-8", bom: false };
}
