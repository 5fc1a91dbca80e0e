// A shell gives `<(command)` as a path such as `/dev/fd/63` or `/proc/self/fd/11`. A child of Node.js gets only the
// first three descriptors, unless it is handed the others.
import type { IOType } from "node:child_process";
import { fstatSync, lstatSync, readdirSync, type Stats } from "node:fs";

const DESCRIPTOR_PATH = /\/(?:dev|proc\/self)\/fd\/(\d+)/g;

/** A child's stdin, stdout and stderr, and then any further descriptors. */
export type Stdio = readonly (IOType | number)[];

export const descriptorsIn = (text: string): number[] =>
  [...text.matchAll(DESCRIPTOR_PATH)].map(([, number]) => Number(number));

function statOf(descriptor: number): Stats | undefined {
  try {
    return fstatSync(descriptor);
  } catch {
    return undefined;
  }
}

/** A number that the caller left closed may be Node's own: an event queue, or a pipe of which it holds both ends. */
export function isInherited(descriptor: number): boolean {
  const stat = statOf(descriptor);
  if (!stat?.isFIFO()) return stat !== undefined && (stat.isFile() || stat.isSocket() || stat.isCharacterDevice());
  const ends = readdirSync("/dev/fd").filter((each) => Number(each) > 2 && statOf(Number(each))?.ino === stat.ino);
  // The mode of the entry in /dev/fd tells the reading end from the writing one.
  return new Set(ends.map((each) => lstatSync(`/dev/fd/${each}`).mode)).size <= 1;
}

/** `stdio`, and each descriptor that the arguments or the environment name, under its own number. */
export function withNamedDescriptors(
  stdio: Stdio,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
): (IOType | number)[] {
  const named = descriptorsIn([...args, ...Object.values(env)].join(" ")).filter(isInherited);
  const length = Math.max(stdio.length, ...named.map((descriptor) => descriptor + 1));
  return Array.from({ length }, (_, at) => stdio[at] ?? (named.includes(at) ? at : "ignore"));
}
