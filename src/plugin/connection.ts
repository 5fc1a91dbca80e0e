import { X509Certificate } from "node:crypto";
import { basename } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type CallOptions, Client, credentials, type ServiceError, status } from "@grpc/grpc-js";
import { UserError } from "../errors/user-error.js";
import { StdioDataSchema } from "../gen/tfplugin_pb.js";
import { asIs, CHANNEL_OPTIONS, decode, unary } from "../grpc/codec.js";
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
    readonly code: status,
  ) {
    super(message);
  }
}

/** A running provider, spoken to in bytes. */
export interface Connection {
  readonly protocol: Protocol;
  /** `method` is the call's name in protocol 6. */
  call(method: string, request?: Buffer, options?: CallOptions): Promise<Buffer>;
  close(): Promise<void>;
}

function dial({ handshake: { network, address, certificate }, identity }: ProviderProcess): Client {
  const trusted = certificate && Buffer.from(new X509Certificate(certificate).toString());
  const security = trusted
    ? credentials.createSsl(trusted, Buffer.from(identity.keyPem), Buffer.from(identity.certificatePem))
    : credentials.createInsecure();
  const options = {
    ...CHANNEL_OPTIONS,
    "grpc.ssl_target_name_override": "localhost",
    "grpc.default_authority": "localhost",
  };
  return new Client(network === "unix" ? `unix:${address}` : address, security, options);
}

export function connect(binary: string, provider: ProviderProcess): Connection {
  const { protocol } = provider.handshake;
  const name = basename(binary);
  let client: Client;
  try {
    client = dial(provider);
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
  client
    .makeServerStreamRequest("/plugin.GRPCStdio/StreamStdio", asIs, asIs, NOTHING)
    .on("data", (bytes: Buffer) => split(decode(StdioDataSchema, bytes).data))
    .on("error", () => {});

  async function explain(method: string, { code, details }: ServiceError): Promise<CallFailed> {
    const lost = code === status.UNAVAILABLE || code === status.INTERNAL || code === status.CANCELLED;
    const how = lost ? await endedSoon() : undefined;
    return new CallFailed(
      how
        ? `the provider ${name} crashed during ${method}: it ${how}`
        : `the provider ${name} failed to answer ${method}: ${details}`,
      code,
    );
  }

  return {
    protocol,
    async call(method, request = NOTHING, options = {}) {
      try {
        return await unary(client, methodPath(protocol, method), request, options);
      } catch (error) {
        throw await explain(method, error as ServiceError);
      }
    },
    async close() {
      // It may end before it replies.
      unary(client, "/plugin.GRPCController/Shutdown", NOTHING).catch(() => {});
      if ((await endedSoon()) === undefined) provider.kill();
      client.close();
    },
  };
}
