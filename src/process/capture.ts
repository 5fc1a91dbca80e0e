// Runs a program on the side, with no input, and keeps what it prints.
import { constants } from "node:buffer";
import spawn from "cross-spawn";
import { messageOf } from "../errors/user-error.js";
import { formatLimit } from "../text/numbers.js";
import { withNamedDescriptors } from "./descriptors.js";
import { type Command, pastShims } from "./hand-on.js";
import { inheritingHangUp } from "./hang-up.js";

/** The most output that is read as text. A string cannot be much longer. */
const MOST_TEXT = 500 * 2 ** 20;

export interface Question extends Command {
  readonly cwd?: string | undefined;
  readonly timeoutMs?: number | undefined;
  /** A program that prints more on either stream is stopped, and has failed. */
  readonly mostBytes?: number | undefined;
}

export interface Captured<Output = string> {
  readonly ok: boolean;
  readonly stdout: Output;
  /** If the program could not be started, or printed too much, this says so. */
  readonly stderr: string;
  /** Such as `status 1` or `SIGKILL`. An error if the program could not be started. */
  readonly ending: string | Error;
}

/** It never rejects. */
export async function captureBytes(question: Question): Promise<Captured<Buffer>> {
  try {
    return await gather({ ...question, ...pastShims(question, question.cwd) });
  } catch (error) {
    const cause = messageOf(error);
    return { ok: false, stdout: Buffer.alloc(0), stderr: cause, ending: error instanceof Error ? error : cause };
  }
}

function gather(question: Question): Promise<Captured<Buffer>> {
  const { program, args, env, cwd, timeoutMs, mostBytes = constants.MAX_LENGTH } = question;
  const stdio = withNamedDescriptors(["ignore", "pipe", "pipe"], args, env);
  const child = spawn(...inheritingHangUp(program, args, env), { env, cwd, stdio });
  return new Promise((resolve) => {
    const timer = timeoutMs === undefined ? undefined : setTimeout(() => stop("it took too long."), timeoutMs);
    const end = (captured: Captured<Buffer>): void => {
      clearTimeout(timer);
      resolve(captured);
    };
    const fail = (stderr: string, ending: string | Error): void =>
      end({ ok: false, stdout: Buffer.alloc(0), stderr, ending });
    function stop(cause: string): void {
      child.kill();
      for (const stream of [child.stdout, child.stderr]) stream?.destroy();
      fail(`\`${program}\` was stopped, since ${cause}`, "SIGTERM");
    }
    const gathered = (stream: NodeJS.ReadableStream | null, most: number): Buffer[] => {
      const chunks: Buffer[] = [];
      let size = 0;
      stream?.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > most) stop(`it printed more than ${formatLimit(most)}.`);
        else chunks.push(chunk);
      });
      return chunks;
    };
    const [stdout, stderr] = [
      gathered(child.stdout, mostBytes),
      gathered(child.stderr, Math.min(mostBytes, MOST_TEXT)),
    ];
    child.on("error", (error) => fail(error.message, error));
    child.on("close", (code, signal) =>
      end({
        ok: code === 0,
        stdout: Buffer.concat(stdout.splice(0)),
        stderr: Buffer.concat(stderr).toString(),
        ending: signal ?? `status ${code}`,
      }),
    );
  });
}

/** The same, for output that is text. */
export async function capture(question: Question): Promise<Captured> {
  const captured = await captureBytes({ ...question, mostBytes: question.mostBytes ?? MOST_TEXT });
  return { ...captured, stdout: captured.stdout.toString() };
}
