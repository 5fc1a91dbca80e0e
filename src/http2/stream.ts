import { EventEmitter } from "node:events";
import { CODE, FLAG, FRAME, MAX_FRAME_BYTES, NO_BYTES, STREAM_WINDOW_BYTES, uint32s } from "./frame.js";
import type { FrameWriter } from "./frame-writer.js";
import type { Headers } from "./hpack.js";

/** Headers, trailers, or a piece of the body between them. */
export type Part = Headers | Buffer;
export type OnPart = (part: Part, last: boolean) => void;

/** One request and its response. It is over once the server's last part is through, whatever the client has left. */
export interface Stream extends EventEmitter<{ close: [cause: Error | undefined]; drain: [] }> {
  readonly closed: boolean;
  /** False if some of it waits for the peer, until `drain`. A closed stream drops what it is given. */
  send(part: Part, last?: boolean): boolean;
  /** Begins with the parts that have come so far. */
  read(onPart: OnPart): void;
  /** Grants the peer no more room. What it has been granted still comes. */
  pause(): void;
  resume(): void;
  cancel(): void;
}

/** A stream, with the methods by which its session drives it. */
export class SessionStream extends EventEmitter<{ close: [cause: Error | undefined]; drain: [] }> implements Stream {
  /** 0 while it waits for its turn. */
  id = 0;
  closed = false;
  #outbox: Part[] = [];
  /** How many parts of the outbox have left. Taking each off its front would cost quadratic time. */
  #sent = 0;
  #window = 0;
  #lastGiven = false;
  #lastHeard = false;
  readonly #held: Parameters<OnPart>[] = [];
  #onPart: OnPart | undefined;
  /** Bytes received for which the peer has not been granted new room. */
  #owed = 0;
  #paused = false;

  constructor(
    private readonly writer: FrameWriter,
    private readonly side: "client" | "server",
  ) {
    super();
  }

  send(part: Part, last = false): boolean {
    if (this.closed || this.#lastGiven) return true;
    this.#lastGiven = last;
    if (this.#outbox.push(part) === 1) this.#pump();
    return this.#outbox.length === 0;
  }

  read(onPart: OnPart): void {
    this.#onPart = onPart;
    for (const [part, last] of this.#held.splice(0)) onPart(part, last);
    this.#grant();
  }

  pause(): void {
    this.#paused = true;
  }

  resume(): void {
    this.#paused = false;
    this.#grant();
  }

  cancel(): void {
    if (this.side === "client" && this.#lastHeard) this.#finish();
    if (!this.closed && this.id !== 0) this.writer.frame(FRAME.reset, 0, this.id, uint32s(CODE.cancel));
    this.drop();
  }

  open(id: number, window: number): void {
    this.id = id;
    this.widen(window);
  }

  widen(bytes: number): void {
    this.#window += bytes;
    if (this.#outbox.length === 0) return;
    this.#pump();
    if (this.#outbox.length === 0) this.emit("drain");
  }

  receive(part: Part, last: boolean, size: number): void {
    this.#owed += size;
    if (this.#lastHeard) throw new Error("the peer sent more after the end of a call");
    if (this.#owed > STREAM_WINDOW_BYTES) throw new Error("the peer sent more than it was granted");
    this.#lastHeard = last;
    if (this.#onPart) this.#onPart(part, last);
    else this.#held.push([part, last]);
    if (last && this.side === "client") this.#finish();
    else this.#grant();
  }

  /** Closes it without a word to the peer. */
  drop(cause?: Error): void {
    if (this.closed) return;
    this.closed = true;
    this.#outbox = [];
    this.emit("close", cause);
  }

  #grant(): void {
    if (this.#owed < STREAM_WINDOW_BYTES / 2 || this.#paused || !this.#onPart || this.closed) return;
    this.writer.frame(FRAME.windowUpdate, 0, this.id, uint32s(this.#owed));
    this.#owed = 0;
  }

  #pump(): void {
    const { writer, id } = this;
    if (id === 0) return;
    for (let part = this.#outbox[this.#sent]; part; part = this.#outbox[++this.#sent]) {
      const flags = this.#lastGiven && this.#outbox.length === this.#sent + 1 ? FLAG.endStream : 0;
      if (!Buffer.isBuffer(part)) writer.headers(id, flags, part);
      else if (!this.#sendData(part, flags)) return;
    }
    this.#outbox = [];
    this.#sent = 0;
    if (this.#lastGiven && this.side === "server") this.#finish();
  }

  /** False if the windows close first. The rest is then next in the outbox. */
  #sendData(data: Buffer, flags: number): boolean {
    const { writer, id } = this;
    for (let rest = data; ; ) {
      const size = Math.max(0, Math.min(rest.length, MAX_FRAME_BYTES, this.#window, writer.window));
      this.#window -= size;
      writer.window -= size;
      if (size === rest.length) {
        writer.frame(FRAME.data, flags, id, rest);
        return true;
      }
      if (size === 0) {
        this.#outbox[this.#sent] = rest;
        return false;
      }
      writer.frame(FRAME.data, 0, id, rest.subarray(0, size));
      rest = rest.subarray(size);
    }
  }

  /** A client does not reset a call that is answered: Node's servers hang up after about a thousand resets. */
  #finish(): void {
    if (this.closed) return;
    if (!this.#lastHeard) this.writer.frame(FRAME.reset, 0, this.id, uint32s(CODE.noError));
    else if (!this.#lastGiven || this.#outbox.length > 0)
      this.writer.frame(FRAME.data, FLAG.endStream, this.id, NO_BYTES);
    this.drop();
  }
}
