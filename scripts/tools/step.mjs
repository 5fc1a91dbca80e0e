// A step of set-up runs once, however many runs start together and wherever one of them is killed.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { progress } from "./run.mjs";

// The lock is not a library's because it also guards the installing of libraries.
// It is a symbolic link to the holder's process id, which comes into being in one step.
function holderOf(lock) {
  try {
    return Number(fs.readlinkSync(lock));
  } catch (error) {
    if (error.code === "ENOENT") return undefined;
    throw error;
  }
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === "EPERM";
  }
}

async function acquire(lock) {
  let announced;
  for (;;) {
    try {
      return fs.symlinkSync(String(process.pid), lock);
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
    }
    const holder = holderOf(lock);
    if (holder === undefined) continue;
    if (!isRunning(holder)) {
      // Two waiters may both see the dead holder, and the slower must not remove the lock that the faster took.
      await withLock(`${lock}.${holder}`, () => holderOf(lock) === holder && fs.unlinkSync(lock));
      continue;
    }
    if (announced !== holder) progress(`waiting for process ${holder}, which holds ${lock}`);
    announced = holder;
    await sleep(100);
  }
}

export async function withLock(lock, action) {
  fs.mkdirSync(dirname(lock), { recursive: true });
  await acquire(lock);
  try {
    return await action();
  } finally {
    fs.unlinkSync(lock);
  }
}

export const isDone = ({ stamp, key }) => fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === key;

/** Runs `action` unless the file `stamp` says that it last ran to its end for the same `key`. */
export async function step({ stamp, key, lock }, action) {
  if (isDone({ stamp, key })) return;
  await withLock(lock, async () => {
    if (isDone({ stamp, key })) return;
    fs.rmSync(stamp, { force: true });
    await action();
    fs.mkdirSync(dirname(stamp), { recursive: true });
    fs.writeFileSync(stamp, key);
  });
}

function filesUnder(path) {
  if (!fs.existsSync(path)) return [];
  if (!fs.statSync(path).isDirectory()) return [path];
  return fs.readdirSync(path).flatMap((entry) => filesUnder(join(path, entry)));
}

/** A hash of the names and contents of the given files and folders, the same wherever `base` is. */
export function fingerprint(base, paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap((path) => filesUnder(join(base, path))).sort()) {
    hash.update(`${relative(base, file)}\0`).update(fs.readFileSync(file));
  }
  return hash.digest("hex");
}
