// As much of HTTP/2 as gRPC uses. Node's own module costs a call several times what a provider spends on it.
import type { Socket } from "node:net";
import {
  CODE,
  DEFAULT_WINDOW_BYTES,
  FLAG,
  FRAME,
  NO_BYTES,
  readUInt31,
  SESSION_WINDOW_BYTES,
  SETTING,
  STREAM_WINDOW_BYTES,
  uint32s,
} from "./frame.js";
import { type Frame, frameReader } from "./frame-reader.js";
import { FrameWriter } from "./frame-writer.js";
import { HeaderDecoder, type Headers } from "./hpack.js";
import type { SessionStream } from "./stream.js";

const MAX_REASON_BYTES = 200;

function faultIn(goAway: Buffer): Error | undefined {
  const code = goAway.readUInt32BE(4);
  if (code === CODE.noError) return undefined;
  const reason = goAway.toString("utf8", 8, 8 + MAX_REASON_BYTES);
  return new Error(`the peer gave up, with HTTP/2 code ${code}${reason && ` and the words ${JSON.stringify(reason)}`}`);
}

/** What the two ends of a connection share. A fault in what the peer sends ends it, and each stream hears why. */
export abstract class Session {
  /** Whether it takes no more calls. */
  closed = false;
  protected cause: Error | undefined;
  protected readonly writer: FrameWriter;
  protected readonly streams: Map<number, SessionStream> = new Map();
  /** None until the peer's settings have come. */
  protected maxStreams: number | undefined;
  /** The newest stream that the peer has opened. */
  protected lastId = 0;
  readonly #decoder = new HeaderDecoder();
  #streamWindow: number = DEFAULT_WINDOW_BYTES;
  #owed = 0;

  constructor(
    private readonly socket: Socket,
    awaitedPreface: Buffer,
  ) {
    this.writer = new FrameWriter(socket);
    const settings = Buffer.from([0, SETTING.streamWindow, ...uint32s(STREAM_WINDOW_BYTES)]);
    this.writer.frame(FRAME.settings, 0, 0, settings);
    this.writer.frame(FRAME.windowUpdate, 0, 0, uint32s(SESSION_WINDOW_BYTES - DEFAULT_WINDOW_BYTES));

    const read = frameReader(awaitedPreface, (frame) => socket.destroyed || this.#take(frame));
    socket.setNoDelay(true);
    socket.on("error", (error) => this.destroy(error)).on("close", () => this.destroy());
    socket.on("data", (chunk: Buffer) => {
      try {
        read(chunk);
      } catch (error) {
        this.goAway(CODE.fault, (error as Error).message);
        this.destroy(error as Error);
      }
    });
  }

  /** Lets the running calls finish, and then hangs up. */
  close(): void {
    this.closed = true;
    this.advance();
  }

  destroy(cause?: Error): void {
    this.closed = true;
    this.cause ??= cause;
    this.writer.flush();
    this.socket.destroy();
    for (const stream of this.streams.values()) stream.drop(this.cause);
    this.advance();
  }

  /** Headers of a stream that is not running. */
  protected abstract onStranger(id: number, headers: Headers, last: boolean): void;

  protected abstract onGoAway(lastId: number, fault: Error | undefined): void;

  protected goAway(code: number, reason = ""): void {
    const words = Buffer.from(reason).subarray(0, MAX_REASON_BYTES);
    this.writer.frame(FRAME.goAway, 0, 0, Buffer.concat([uint32s(this.lastId, code), words]));
  }

  /** Called whenever there may be room for a stream, or nothing left to wait for. */
  protected advance(): void {
    if (!this.closed || this.streams.size > 0 || !this.socket.writable) return;
    this.writer.flush();
    this.socket.end();
  }

  protected run(stream: SessionStream, id: number): void {
    this.streams.set(id, stream);
    stream.on("close", () => {
      this.streams.delete(id);
      this.advance();
    });
    stream.open(id, this.#streamWindow);
  }

  #take({ type, flags, id, payload, size }: Frame): void {
    const stream = this.streams.get(id);
    const last = (flags & FLAG.endStream) !== 0;
    switch (type) {
      case FRAME.data:
        this.#grant(size);
        stream?.receive(payload, last, size);
        break;
      case FRAME.headers: {
        const headers = this.#decoder.decode(payload);
        if (stream) stream.receive(headers, last, 0);
        else this.onStranger(id, headers, last);
        break;
      }
      case FRAME.reset:
        stream?.drop(new Error(`the peer reset the call, with HTTP/2 code ${payload.readUInt32BE()}`));
        break;
      case FRAME.settings:
        if (!(flags & FLAG.ack)) this.#settle(payload);
        break;
      case FRAME.ping:
        if (!(flags & FLAG.ack)) this.writer.frame(FRAME.ping, FLAG.ack, 0, payload);
        break;
      case FRAME.goAway:
        this.onGoAway(readUInt31(payload, 0), faultIn(payload));
        break;
      case FRAME.windowUpdate:
        if (id === 0) this.#widen(readUInt31(payload, 0));
        else stream?.widen(readUInt31(payload, 0));
        break;
      case FRAME.pushPromise:
        throw new Error("the peer pushed a stream, which gRPC never does");
    }
  }

  /** Streams hold back by their own windows, so that one slow reader stalls no other. */
  #grant(bytes: number): void {
    this.#owed += bytes;
    if (this.#owed < SESSION_WINDOW_BYTES / 2) return;
    this.writer.frame(FRAME.windowUpdate, 0, 0, uint32s(this.#owed));
    this.#owed = 0;
  }

  #widen(bytes: number): void {
    const stalled = this.writer.window === 0;
    this.writer.window += bytes;
    if (stalled) for (const stream of this.streams.values()) stream.widen(0);
  }

  #settle(settings: Buffer): void {
    const before = this.#streamWindow;
    this.maxStreams ??= Number.POSITIVE_INFINITY;
    for (let at = 0; at < settings.length; at += 6) {
      const [name, value] = [settings.readUInt16BE(at), settings.readUInt32BE(at + 2)];
      if (name === SETTING.maxStreams) this.maxStreams = value;
      if (name === SETTING.streamWindow) this.#streamWindow = value;
    }
    this.writer.frame(FRAME.settings, FLAG.ack, 0, NO_BYTES);
    // Data that this lets through may start a waiting stream, which has the new window already.
    for (const stream of [...this.streams.values()]) stream.widen(this.#streamWindow - before);
    this.advance();
  }
}
