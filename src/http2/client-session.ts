import type { Socket } from "node:net";
import { NO_BYTES, PREFACE } from "./frame.js";
import type { Headers } from "./hpack.js";
import { Session } from "./session.js";
import { SessionStream, type Stream } from "./stream.js";

/** The end of a connection that makes calls. It never sends one twice. */
export class ClientSession extends Session {
  /** Calls beyond the number that the server takes at once, oldest first. */
  readonly #waiting = new Set<SessionStream>();
  #nextId = 1;

  constructor(
    socket: Socket,
    private readonly scheme: "http" | "https",
  ) {
    socket.write(PREFACE);
    super(socket, NO_BYTES);
  }

  /** On a closed session, the stream closes as soon as the caller has had time to listen. */
  request(headers: Headers): Stream {
    const stream = new SessionStream(this.writer, "client");
    stream.send({ ...headers, ":scheme": this.scheme, ":authority": "localhost" });
    this.#waiting.add(stream);
    if (this.closed) process.nextTick(() => this.advance());
    else this.advance();
    return stream;
  }

  protected override advance(): void {
    for (const stream of this.#waiting) {
      if (!this.closed && this.streams.size >= (this.maxStreams ?? 0)) break;
      this.#waiting.delete(stream);
      if (this.closed) stream.drop(this.cause);
      if (stream.closed) continue;
      this.#nextId += 2;
      this.run(stream, this.#nextId - 2);
    }
    super.advance();
  }

  /** They answer a call that has been cancelled. */
  protected override onStranger(): void {}

  /** Even after a fault, a running call may yet be answered. */
  protected override onGoAway(lastId: number, fault: Error | undefined): void {
    this.cause = fault ?? this.cause ?? new Error("the server is shutting down");
    this.close();
    for (const [id, stream] of this.streams) if (id > lastId) stream.drop(this.cause);
  }
}
