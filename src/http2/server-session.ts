import type { Socket } from "node:net";
import { FRAME, NO_BYTES, PREFACE, RESET, uint32s } from "./frame.js";
import type { Headers } from "./hpack.js";
import { Session } from "./session.js";
import { SessionStream, type Stream } from "./stream.js";

export type OnCall = (stream: Stream, headers: Headers) => void;

/** The end of a connection that answers calls. */
export class ServerSession extends Session {
  #lastId = 0;

  constructor(
    socket: Socket,
    private readonly onCall: OnCall,
  ) {
    super(socket, PREFACE);
  }

  override close(): void {
    if (!this.closed) this.writer.frame(FRAME.goAway, 0, 0, uint32s(this.#lastId, RESET.noError));
    super.close();
  }

  protected override onStranger(id: number, headers: Headers, last: boolean): void {
    if (id % 2 === 0) throw new Error(`a client cannot open stream ${id}`);
    if (id <= this.#lastId) return;
    this.#lastId = id;
    if (this.closed) {
      this.writer.frame(FRAME.reset, 0, id, uint32s(RESET.refused));
      return;
    }
    const stream = new SessionStream(this.writer, "server");
    this.run(stream, id);
    if (last) stream.receive(NO_BYTES, true, 0);
    this.onCall(stream, headers);
  }

  /** A client that says so hangs up by itself. */
  protected override onGoAway(): void {}
}
