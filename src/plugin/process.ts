import { messageOf, UserError } from "../errors/user-error.js";
import { createTlsIdentity, type TlsIdentity } from "./certificate.js";
import { assertExecutable } from "./executable.js";
import { type Handshake, MAGIC_COOKIE, parseHandshake } from "./handshake.js";
import { LastOutput, lineSplitter } from "./output.js";
import { kill, spawnSupervised } from "./supervised.js";

const DEFAULT_START_SECONDS = 30;
/** How long the output of a dead provider may stay open, held by something that it started. */
const OUTPUT_GRACE_MS = 250;

export const startSeconds = (): number => Number(process.env.SPANDREL_START_TIMEOUT) || DEFAULT_START_SECONDS;

export interface StartOptions {
  /** Providers resolve relative paths against it. */
  readonly cwd: string;
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** Each line that the provider writes, as it is. */
  readonly onOutput?: (line: string) => void;
}

/** A provider that has announced where it listens. */
export interface ProviderProcess {
  readonly handshake: Handshake;
  readonly identity: TlsIdentity;
  /** Resolves with how it ended and its last output, as the end of a sentence. */
  readonly ended: Promise<string>;
  /** Takes a line of output that came by another way than its pipes. */
  addOutput(line: string): void;
  kill(): void;
}

async function launch(binary: string, { cwd, env, onOutput }: StartOptions): Promise<ProviderProcess> {
  const identity = await createTlsIdentity();
  const plugin = { ...MAGIC_COOKIE, PLUGIN_PROTOCOL_VERSIONS: "5,6", PLUGIN_CLIENT_CERT: identity.certificatePem };
  const child = spawnSupervised(binary, { cwd, env: { ...process.env, ...env, ...plugin } });

  const last = new LastOutput();
  const addOutput = (line: string): void => {
    last.add(line);
    onOutput?.(line);
  };
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`could not be run (${error.message})`));
    child.once("exit", (code, signal) => {
      const report = (): void => resolve(`${signal ? `was ended by ${signal}` : `exited with status ${code}`}.${last}`);
      child.once("close", report);
      setTimeout(report, OUTPUT_GRACE_MS);
    });
  });

  let timer: NodeJS.Timeout | undefined;
  try {
    const line = await new Promise<string>((resolve, reject) => {
      let onLine = (first: string): void => {
        onLine = addOutput;
        resolve(first);
      };
      const [out, err] = [lineSplitter((text) => onLine(text)), lineSplitter(addOutput)];
      child.stdout.on("data", out).on("end", out);
      child.stderr.on("data", err).on("end", err);
      void ended.then((how) => reject(new UserError(`it ${how}`)));
      const advice = "SPANDREL_START_TIMEOUT sets how many seconds to wait.";
      timer = setTimeout(
        () => reject(new UserError(`it did not answer within ${startSeconds()} seconds. ${advice}${last}`)),
        startSeconds() * 1000,
      );
    });
    return { handshake: parseHandshake(line), identity, ended, addOutput, kill: () => kill(child) };
  } catch (error) {
    kill(child);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

export async function startProcess(binary: string, options: StartOptions): Promise<ProviderProcess> {
  assertExecutable(binary);
  try {
    return await launch(binary, options);
  } catch (error) {
    throw new UserError(`the provider ${binary} did not start: ${messageOf(error)}`);
  }
}
