import { UserError } from "../../errors/user-error.js";
import { type Capabilities, CapabilitiesSchema, HandshakeSchema } from "../../gen/wrap_pb.js";
import { type Copies, type Copy, chooseCopy, programIn } from "../../project/wrap/search.js";
import { decode, encode } from "../../rpc/codec.js";
import type { ClientSession } from "../../rpc/http2-call.js";
import { callHeaders, dial, exchange, STATUS, StatusError, statusError } from "../../rpc/http2-call.js";
import { withInstalled } from "./install.js";
import { type Program, readPort, runExecutable } from "./program.js";

export const SERVICE = "/pulumirpc.ResourceProvider/";

export const unimplemented = (): StatusError => statusError(STATUS.unimplemented, "not implemented");

export const isUnimplemented = (error: unknown): boolean =>
  error instanceof StatusError && error.code === STATUS.unimplemented;

/** A published plugin, behind a wrapper or asked about itself. It starts once it is known which copy is meant. */
export class PublishedPlugin {
  #copy: Copy | undefined;
  #session: Promise<ClientSession> | undefined;
  #program: Program | undefined;
  /** The engine's handshake, for a copy that starts after it. */
  #handshake: Buffer | undefined;
  /** Whether the engine still has to learn `capabilities`. */
  wasGreetedLate = false;
  /** Its response to a handshake, if it has given one. */
  capabilities: Capabilities | undefined;
  /** Whether it has said that it takes `Create` and `Update` as previews. Any other would carry them out. */
  previews = false;
  /** Whether the engine marks the secrets that it sends. */
  acceptsSecrets = false;
  /** The `Parameterize` request that it got. */
  parameters: Buffer | undefined;
  /** Called when it ends after a good start. */
  onEnd: (status: number) => void = () => {};

  constructor(
    public copies: Copies,
    private readonly engineArgs: readonly string[],
    /** Where the stack's state says that a version is downloaded from. The engine does not tell a plugin. */
    private readonly serverOf: (version: string | undefined) => string | undefined = () => undefined,
  ) {}

  get copy(): Copy | undefined {
    return this.#copy;
  }

  /** Starts the copy that serves a version, or makes sure that it is the one running. */
  async serve(version: string | undefined): Promise<ClientSession> {
    this.copies = await withInstalled(this.copies, version, undefined, this.serverOf(version));
    const copy = chooseCopy(this.copies, version);
    this.#copy ??= copy;
    if (copy.folder !== this.#copy.folder) {
      const wanted = version ?? `no version, which means ${copy.version ?? copy.folder}`;
      throw new UserError(
        `${this.copies.name} ${this.#copy.version} was started, but this provider asks for ${wanted}. ` +
          `Wrap ${this.copies.name} without a version, or give the provider one.`,
      );
    }
    this.#session ??= this.#start(copy);
    return this.#session;
  }

  /** Installs a version that is missing. The only copy that there was may have been started early, and then gives way. */
  async turnTo(version: string | undefined, server: unknown): Promise<void> {
    this.copies = await withInstalled(
      this.copies,
      version,
      typeof server === "string" ? server : undefined,
      this.serverOf(version),
    );
    if (!this.#copy || chooseCopy(this.copies, version).folder === this.#copy.folder) return;
    const { onEnd, capabilities: told } = this;
    await this.stop();
    [this.#copy, this.#session, this.#program, this.capabilities] = [undefined, undefined, undefined, undefined];
    [this.previews, this.onEnd] = [false, onEnd];
    await this.serve(version);
    const now: Partial<Capabilities> = this.capabilities ?? {};
    if (
      (["acceptSecrets", "acceptResources", "acceptOutputs"] as const).some((key) => told && told[key] !== now[key])
    ) {
      const { name } = this.copies;
      throw new UserError(
        `${name} ${version} is installed now, but Pulumi has already met another version. Run again.`,
      );
    }
  }

  /** The engine configures a provider before any call that changes something, so this default only ever reads. */
  async sessionFor(path: string): Promise<ClientSession> {
    if (!this.#session && !path.startsWith(SERVICE)) throw unimplemented();
    return this.#session ?? this.serve(undefined);
  }

  /** A call of the wrapper's own. */
  async call(method: string, request: Uint8Array): Promise<Buffer> {
    const path = SERVICE + method;
    return (await exchange(await this.sessionFor(path), callHeaders(path), request)).message;
  }

  /** Keeps the engine's handshake until there is a plugin to give it to. */
  holdHandshake(request: Buffer): void {
    [this.#handshake, this.wasGreetedLate] = [request, true];
  }

  /** The engine names the wrapper's folder as the plugin's, and the plugin may look for its files there. */
  async shakeHands(request: Buffer, send: (request: Buffer) => Promise<Buffer>): Promise<Buffer> {
    this.#handshake = request;
    const handshake = decode(HandshakeSchema, request);
    for (const key of ["rootDirectory", "programDirectory"] as const) handshake[key] &&= this.#copy?.folder;
    const response = await send(encode(HandshakeSchema, handshake));
    this.capabilities = decode(CapabilitiesSchema, response);
    this.previews = true;
    return response;
  }

  async stop(): Promise<void> {
    this.onEnd = () => {};
    const session = await Promise.race([this.#session, undefined]).catch(() => undefined);
    // A server that shuts down gracefully waits for its connections.
    session?.close();
    await this.#program?.stop();
  }

  async #start({ folder }: Copy): Promise<ClientSession> {
    const { name } = this.copies;
    const path = programIn(folder, `pulumi-resource-${name}`);
    const program = path
      ? runExecutable(path, this.engineArgs)
      : await (await import("./language-host.js")).runFromSource(folder, name, this.engineArgs);
    this.#program = program;
    const session = dial({ host: "127.0.0.1", port: await readPort(program, `the plugin ${path ?? folder}`) });
    void program.ended.then((status) => this.#program === program && this.onEnd(status));
    if (this.#handshake) {
      const send = async (request: Buffer): Promise<Buffer> =>
        (await exchange(session, callHeaders(`${SERVICE}Handshake`), request)).message;
      await this.shakeHands(this.#handshake, send).catch((error: unknown) => {
        if (!isUnimplemented(error)) throw error;
      });
    }
    return session;
  }
}
