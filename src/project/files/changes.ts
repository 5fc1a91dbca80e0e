import { chmodSync, existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { codeOf, messageOf, UserError } from "../../errors/user-error.js";
import { encodeText, type TextFile } from "../../yaml/text.js";

/** What one file should become. Its path is relative to the project, with forward slashes. */
export type Change =
  | { kind: "write"; path: string; content: string; mode?: number }
  /** A file that people edit too. It must still be as it was read. */
  | { kind: "edit"; path: string; before: TextFile; after: TextFile }
  | { kind: "delete"; path: string }
  /** A folder of build output. It goes after all else has been done, and is not put back. */
  | { kind: "discard"; path: string };

function contentOf(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** Whether a change would alter the project. */
export function isPending(dir: string, change: Change): boolean {
  if (change.kind === "edit") return change.before.text !== change.after.text;
  const path = join(dir, change.path);
  if (change.kind === "discard") return existsSync(path);
  const content = contentOf(path);
  if (change.kind === "delete") return content !== undefined;
  if (!content?.equals(Buffer.from(change.content))) return true;
  return change.mode !== undefined && process.platform !== "win32" && (statSync(path).mode & 0o777) !== change.mode;
}

function removeEmptyFolders(dir: string, file: string): void {
  try {
    for (let folder = posix.dirname(file); folder !== "."; folder = posix.dirname(folder)) rmdirSync(join(dir, folder));
  } catch {
    // The first folder that still holds something ends the climb.
  }
}

/** A new file, never the old one rewritten: pnpm installs a `file:` package by hard links, and would get half of it. */
function put(path: string, content: string | Buffer, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, content);
  if (mode !== undefined) chmodSync(path, mode);
}

function applyChange(dir: string, change: Exclude<Change, { kind: "discard" }>, undo: (() => void)[]): void {
  const path = join(dir, change.path);
  const old = contentOf(path);
  const mode = old && statSync(path).mode;
  const remove = (): void => {
    rmSync(path, { force: true });
    removeEmptyFolders(dir, change.path);
  };
  if (change.kind === "edit") {
    if (!encodeText(change.before).equals(old ?? Buffer.alloc(0))) {
      throw new Error("something else changed it while this command ran; run the command again");
    }
    writeFileAtomic.sync(path, encodeText(change.after));
    undo.push(old ? () => writeFileAtomic.sync(path, old) : remove);
    return;
  }
  undo.push(old ? () => void (contentOf(path)?.equals(old) || put(path, old, mode)) : remove);
  if (change.kind === "delete") remove();
  else put(path, change.content, change.mode);
}

function discard(dir: string, path: string): void {
  try {
    rmSync(join(dir, path), { recursive: true, force: true });
    removeEmptyFolders(dir, path);
  } catch {
    // What is left of it blocks nothing.
  }
}

function undoAll(undo: readonly (() => void)[]): string {
  let outcome = "Nothing was changed.";
  for (const step of undo.toReversed()) {
    try {
      step();
    } catch (error) {
      outcome = `Not all could be put back (${messageOf(error)}). Run \`spandrel install\` once that is mended.`;
    }
  }
  return outcome;
}

/** Makes all of the changes, in order, or none. A file that is already right is not touched. */
export function applyChanges(dir: string, changes: readonly Change[]): void {
  const undo: (() => void)[] = [];
  // With a listener, Ctrl-C cannot end the process between two of these synchronous writes.
  const finishFirst = (): void => {};
  process.on("SIGINT", finishFirst);
  try {
    for (const change of changes) {
      try {
        if (change.kind !== "discard" && isPending(dir, change)) applyChange(dir, change, undo);
      } catch (error) {
        throw new UserError(`cannot write ${change.path}: ${messageOf(error)}.\n  ${undoAll(undo)}`);
      }
    }
    for (const { kind, path } of changes) if (kind === "discard") discard(dir, path);
  } finally {
    process.off("SIGINT", finishFirst);
  }
}
