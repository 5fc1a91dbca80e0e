import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from "node:http2";
import { connect as connectPlain } from "node:net";
import { Duplex } from "node:stream";
import { connect as connectTls } from "node:tls";
import { TAKEN, takeLargeHeaders } from "./large-headers.js";

export type Headers = Record<string, string | string[]>;

/** A Unix socket, or a TCP port. */
export type Address = { readonly path: string } | { readonly host: string; readonly port: number };

/** Mutual TLS, in PEM: this side's certificate and key, and the one certificate that it trusts. */
export interface Tls {
  readonly cert: string;
  readonly key: string;
  readonly ca: string;
}

export const STREAM_WINDOW_BYTES = 16 * 1024 * 1024;
export const SESSION_WINDOW_BYTES = 1024 * 1024 * 1024;

/** Node's defaults guard a public server. They would refuse a large schema, or the state of a half-made resource. */
export const SESSION_OPTIONS = {
  maxSessionMemory: Number.MAX_SAFE_INTEGER,
  maxHeaderListPairs: 10_000,
  maxSendHeaderBlockLength: Number.MAX_SAFE_INTEGER,
  settings: { initialWindowSize: STREAM_WINDOW_BYTES },
};

/** From Node's `rawHeaders`. Its own reading joins the values of a repeated name, which spoils binary metadata. */
export function headersOf(raw: readonly string[]): Headers {
  const headers: Headers = Object.create(null);
  for (let at = 0; at < raw.length; at += 2) {
    const [name = "", value = ""] = [raw[at], raw[at + 1]];
    const earlier = headers[name];
    headers[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return headers;
}

/** A connection to a gRPC server on this machine. A failure shows in the calls. */
export class ClientSession {
  readonly #session: ClientHttp2Session;
  /** Large headers by stream, from when they are read until Node announces their placeholder. */
  readonly #taken = new Map<number | undefined, string[][]>();
  /** Why the connection ended, if that is known. */
  cause: Error | undefined;

  constructor(address: Address, tls: Tls | undefined) {
    // Terraform's providers, which use TLS or a Unix socket, send no large headers, and are spared the filter's cost.
    const filtered = !tls && "port" in address;
    const createConnection = (): Duplex => {
      if (tls) return connectTls({ ...address, ...tls, servername: "localhost", ALPNProtocols: ["h2"] });
      const socket = connectPlain({ ...address, noDelay: true });
      if (!filtered) return socket;
      const filter = takeLargeHeaders((id, raw) => this.#taken.set(id, [...(this.#taken.get(id) ?? []), raw]));
      return Duplex.from({ writable: socket, readable: socket.pipe(filter) });
    };
    const settings = { ...SESSION_OPTIONS.settings, ...(filtered && { headerTableSize: 0 }) };
    const session = connect(`${tls ? "https" : "http"}://localhost`, {
      ...SESSION_OPTIONS,
      settings,
      createConnection,
    });
    session.on("error", (error) => (this.cause ??= error));
    session.on("goaway", (code: number, _: number, words?: Buffer) => {
      const said = words?.length ? ` and the words ${JSON.stringify(words.toString("utf8", 0, 200))}` : "";
      this.cause = new Error(
        code ? `the server gave up, with HTTP/2 code ${code}${said}` : "the server is shutting down",
      );
    });
    session.once("connect", () => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW_BYTES));
    this.#session = session;
  }

  /** Whether it takes no more calls. */
  get closed(): boolean {
    return this.#session.closed || this.#session.destroyed;
  }

  /** `onHeaders` hears the response's headers, and with `last` its trailers, or headers that are the whole response. */
  request(headers: Headers, onHeaders?: (headers: Headers, last: boolean) => void): ClientHttp2Stream {
    const stream = this.#session.request(headers);
    const hear = (_: unknown, flags: number, raw: string[]): void => {
      const taken = raw.includes(TAKEN) ? this.#taken.get(stream.id)?.shift() : undefined;
      onHeaders?.(headersOf(taken ?? raw), (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0);
    };
    return stream.on("response", hear as () => void).on("trailers", hear as () => void);
  }

  /** Hangs up once the running calls have ended. */
  close(): void {
    this.#session.close();
  }

  destroy(): void {
    this.#session.destroy();
  }
}
