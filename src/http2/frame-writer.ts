import type { Socket } from "node:net";
import { DEFAULT_WINDOW_BYTES, FLAG, FRAME, FRAME_HEAD_BYTES, MAX_FRAME_BYTES } from "./frame.js";
import { encodeHeaders, type Headers } from "./hpack.js";

/** The frames of one turn of the event loop leave in one write. */
export class FrameWriter {
  /** How many more bytes of data the peer takes, over all streams. */
  window: number = DEFAULT_WINDOW_BYTES;
  #queued: Buffer[] = [];

  constructor(private readonly socket: Socket) {}

  frame(type: number, flags: number, id: number, payload: Buffer): void {
    const head = Buffer.allocUnsafe(FRAME_HEAD_BYTES);
    head.writeUIntBE(payload.length, 0, 3);
    head[3] = type;
    head[4] = flags;
    head.writeUInt32BE(id, 5);
    if (this.#queued.length === 0) setImmediate(() => this.flush());
    this.#queued.push(head, payload);
  }

  headers(id: number, flags: number, headers: Headers): void {
    const block = encodeHeaders(headers);
    for (let at = 0; at < block.length; at += MAX_FRAME_BYTES) {
      const piece = block.subarray(at, at + MAX_FRAME_BYTES);
      const end = at + piece.length === block.length ? FLAG.endHeaders : 0;
      if (at === 0) this.frame(FRAME.headers, flags | end, id, piece);
      else this.frame(FRAME.continuation, end, id, piece);
    }
  }

  flush(): void {
    const queued = this.#queued;
    this.#queued = [];
    if (queued.length > 0 && this.socket.writable) this.socket.write(Buffer.concat(queued));
  }
}
