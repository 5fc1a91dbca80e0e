import { X509Certificate } from "node:crypto";
import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../errors/user-error.js";
import { StdioDataSchema } from "../gen/tfplugin_pb.js";
import { subscribe, tcpAddress, unary } from "../rpc/client.js";
import { decode } from "../rpc/codec.js";
import type { ClientSession } from "../rpc/http2-call.js";
import { dial, STATUS, type StatusError } from "../rpc/http2-call.js";
import type { Protocol } from "./handshake.js";
import { methodPath } from "./methods.js";
import { lineSplitter } from "./output.js";
import type { ProviderProcess } from "./process.js";

/** How long a provider has to end by itself, when asked to or after dropping its connection. */
const EXIT_GRACE_MS = 2000;
const NOTHING = Buffer.alloc(0);

/** A call that the provider could not answer. */
export class CallFailed extends UserError {
  constructor(
    message: string,
    readonly code: number,
  ) {
    super(message);
  }
}

/** A running provider, spoken to in bytes. */
export interface Connection {
  readonly protocol: Protocol;
  /** `method` is the call's name in protocol 6. */
  call(method: string, request?: Buffer, timeoutMs?: number): Promise<Buffer>;
  close(): Promise<void>;
}

function dialProvider({ handshake: { network, address, certificate }, identity }: ProviderProcess): ClientSession {
  const ca = certificate && new X509Certificate(certificate).toString();
  const tls = ca === undefined ? undefined : { ca, cert: identity.certificatePem, key: identity.keyPem };
  return dial(network === "unix" ? { path: address } : tcpAddress(address), tls);
}

export function connect(binary: string, provider: ProviderProcess): Connection {
  const { protocol } = provider.handshake;
  const name = basename(binary);
  let client: ClientSession;
  try {
    client = dialProvider(provider);
  } catch {
    provider.kill();
    throw new UserError(
      `the provider ${binary} did not start: it announced an address or a certificate that cannot be read`,
    );
  }
  const endedSoon = (): Promise<string | undefined> =>
    Promise.race([provider.ended, delay(EXIT_GRACE_MS, undefined, { ref: false })]);

  // A provider blocks once this stream fills.
  const split = lineSplitter(provider.addOutput);
  const hear = (bytes: Buffer): void => split(decode(StdioDataSchema, bytes).data);
  subscribe(client, "/plugin.GRPCStdio/StreamStdio", NOTHING, hear).catch(() => {});

  async function explain(method: string, { code, message }: StatusError): Promise<CallFailed> {
    const lost = code === STATUS.unavailable || code === STATUS.internal || code === STATUS.cancelled;
    const how = lost ? await endedSoon() : undefined;
    return new CallFailed(
      how
        ? `the provider ${name} crashed during ${method}: it ${how}`
        : `the provider ${name} failed to answer ${method}: ${message}`,
      code,
    );
  }

  return {
    protocol,
    async call(method, request = NOTHING, timeoutMs) {
      try {
        return await unary(client, methodPath(protocol, method), request, timeoutMs);
      } catch (error) {
        throw await explain(method, error as StatusError);
      }
    },
    async close() {
      // It may end before it replies.
      unary(client, "/plugin.GRPCController/Shutdown", NOTHING).catch(() => {});
      if ((await endedSoon()) === undefined) provider.kill();
      client.destroy();
    },
  };
}
