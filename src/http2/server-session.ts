import type { Socket } from "node:net";
import { CODE, FRAME, NO_BYTES, PREFACE, uint32s } from "./frame.js";
import type { Headers } from "./hpack.js";
import { Session } from "./session.js";
import { SessionStream, type Stream } from "./stream.js";

export type OnCall = (stream: Stream, headers: Headers) => void;

/** The end of a connection that answers calls. */
export class ServerSession extends Session {
  constructor(
    socket: Socket,
    private readonly onCall: OnCall,
  ) {
    super(socket, PREFACE);
  }

  override close(): void {
    if (!this.closed) this.goAway(CODE.noError);
    super.close();
  }

  protected override onStranger(id: number, headers: Headers, last: boolean): void {
    if (id % 2 === 0) throw new Error(`a client cannot open stream ${id}`);
    if (id <= this.lastId) return;
    this.lastId = id;
    if (this.closed) {
      this.writer.frame(FRAME.reset, 0, id, uint32s(CODE.refused));
      return;
    }
    const stream = new SessionStream(this.writer, "server");
    this.run(stream, id);
    if (last) stream.receive(NO_BYTES, true, 0);
    this.onCall(stream, headers);
  }

  /** A client that leaves in peace hangs up by itself. After a fault, Node's does not. */
  protected override onGoAway(_: number, fault: Error | undefined): void {
    if (fault) this.destroy(fault);
  }
}
