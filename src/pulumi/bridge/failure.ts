// A failed call as the engine reads it.
import { describeFailure } from "../../errors/user-error.js";
import * as pb from "../../gen/pulumi_pb.js";
import type { PropertyMap } from "../../projection/property-value.js";
import { encode } from "../../rpc/codec.js";
import { STATUS, StatusError, statusError } from "../../rpc/http2-call.js";
import type { Redactor } from "../protocol/redactor.js";
import { toStruct } from "../protocol/struct.js";
import { RECORD_KEY } from "../state/record.js";
import { PartialFailure } from "./change.js";

// It all travels in trailers, of which the engine takes 16 MiB, in base64 (defaultClientMaxHeaderListSize in grpc-go's
// internal/transport/defaults.go). Beyond that it would lose the object.
const LONGEST_MESSAGE = 100_000;
const LARGEST_STATUS = 11 * 1024 * 1024;

function statusWith(id: string, outputs: PropertyMap, message: string): Buffer {
  const value = encode(pb.ErrorResourceInitFailedSchema, { id, properties: toStruct(outputs), reasons: [message] });
  const detail = { typeUrl: `type.googleapis.com/${pb.ErrorResourceInitFailedSchema.typeName}`, value };
  return encode(pb.StatusSchema, { code: STATUS.unknown, message, details: [detail] });
}

export function toStatus(error: unknown, redactor: Redactor): StatusError {
  const saved = error instanceof PartialFailure ? error.saved : undefined;
  for (const [name, value] of saved?.outputs ?? []) if (name !== RECORD_KEY) redactor.learn(value);
  const message = redactor.redact(describeFailure(error)).slice(0, LONGEST_MESSAGE);
  const failure = statusError(STATUS.unknown, message);
  if (!saved) return failure;

  // The record alone is enough for the next run.
  const recordOnly = new Map([...saved.outputs].filter(([name]) => name === RECORD_KEY));
  for (const outputs of [saved.outputs, recordOnly]) {
    const status = statusWith(saved.id, outputs, message);
    if (status.length <= LARGEST_STATUS)
      return new StatusError({ ...failure.trailers, "grpc-status-details-bin": status.toString("base64") });
  }
  const lost = `The object ${JSON.stringify(saved.id)} exists, but what the failure left of it is too large to report. Import it if it is new, and run \`pulumi refresh\` otherwise.`;
  return statusError(STATUS.unknown, `${message}\n${redactor.redact(lost)}`);
}
