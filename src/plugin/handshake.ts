import { isIPv4 } from "node:net";
import { UserError } from "../errors/user-error.js";

export type Protocol = 5 | 6;

/** What a provider announces on its first line of output. */
export interface Handshake {
  readonly protocol: Protocol;
  readonly network: "unix" | "tcp";
  readonly address: string;
  /** DER. Absent when the provider is too old to answer a request for TLS. */
  readonly certificate: Buffer | undefined;
}

/** The variable by which a provider knows that it was started as a plugin. */
export const MAGIC_COOKIE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
};

const LAST_PORT = 65_535;

/** What only looks like an address, such as 127.0.770.1, would be looked up as a name. */
function isLoopback(address: string): boolean {
  const [, host = "", port] = /^(.*):(\d{1,5})$/.exec(address) ?? [];
  const isLocal = host === "localhost" || host === "[::1]" || (isIPv4(host) && host.startsWith("127."));
  return isLocal && Number(port) <= LAST_PORT;
}

export function parseHandshake(line: string): Handshake {
  const [core, version = "", network, address, transport, certificate] = line.trim().split("|");
  if (core !== "1" || !/^\d{1,3}$/.test(version) || !address) {
    throw new UserError(
      `it is not a Terraform provider: its first line of output was ${JSON.stringify(line.slice(0, 200))}`,
    );
  }
  const protocol = Number(version);
  if ((protocol !== 5 && protocol !== 6) || transport !== "grpc") {
    throw new UserError(
      `it speaks plugin protocol ${protocol}${transport === "grpc" ? "" : " without gRPC"}; Spandrel speaks 5 and 6`,
    );
  }
  if (network !== "unix" && !(network === "tcp" && isLoopback(address))) {
    throw new UserError(
      `it asks to be reached at ${JSON.stringify(address.slice(0, 200))}, which is not on this machine`,
    );
  }
  return { protocol, network, address, certificate: certificate ? Buffer.from(certificate, "base64") : undefined };
}
