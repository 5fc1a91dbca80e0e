import {
  create,
  type DescMessage,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import type { CallOptions, ChannelOptions, Client } from "@grpc/grpc-js";
import { MAX_DEPTH } from "../values/type.js";

/** Pulumi's own limit, which is above Terraform's 256 MiB. */
export const MAX_MESSAGE_BYTES = 400 * 1024 * 1024;

/** For channels and servers alike. Every peer is on this machine, so no HTTP proxy may come between. */
export const CHANNEL_OPTIONS: ChannelOptions = {
  "grpc.max_receive_message_length": MAX_MESSAGE_BYTES,
  "grpc.max_send_message_length": MAX_MESSAGE_BYTES,
  "grpc.enable_http_proxy": 0,
  "grpc.enable_channelz": 0,
  // A retry could send an apply twice.
  "grpc.enable_retries": 0,
  "grpc-node.max_session_memory": Number.MAX_SAFE_INTEGER,
};

/** The serialiser of a call whose messages are handled as bytes. */
export const asIs = (bytes: Buffer): Buffer => bytes;

export function encode<D extends DescMessage>(schema: D, message: MessageInitShape<D>): Buffer {
  const bytes = toBinary(schema, create(schema, message));
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function decode<D extends DescMessage>(schema: D, bytes: Uint8Array): MessageShape<D> {
  // Each level of a Pulumi value is three messages.
  return fromBinary(schema, bytes, { recursionLimit: 4 * MAX_DEPTH });
}

/** One call by its full path, such as `/pulumirpc.Engine/Log`. */
export function unary(client: Client, path: string, request: Buffer, options: CallOptions = {}): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    client.makeUnaryRequest(path, asIs, asIs, request, options, (error, response) =>
      response ? resolve(response) : reject(error),
    );
  });
}
