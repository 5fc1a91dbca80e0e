import type { Block } from "../schema/model.js";
import { emptyObject, holdsOne } from "../schema/walk.js";
import { childAt, isObject, type Value, withEntry } from "../values/value.js";
import type { ApplyRequest } from "./provider.js";

export type Operation = "create" | "update" | "delete";

const TIMEOUTS = "timeouts";
/** The key of the private bytes under which SDKv2 (helper/schema/resource_timeout.go) keeps timeouts, in nanoseconds. */
const SDK_TIMEOUTS = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

export const operationOf = ({ prior, planned }: ApplyRequest): Operation =>
  prior === null ? "create" : planned.state === null ? "delete" : "update";

/** The resource's `timeouts` block, if it has a setting for this operation. */
function timeoutsBlock(block: Block, operation: Operation): Block | undefined {
  const nested = block.fields.get(TIMEOUTS)?.nested;
  return nested && holdsOne(nested) && nested.block.fields.get(operation)?.type.kind === "string"
    ? nested.block
    : undefined;
}

function withSdkTimeout(privateBytes: Uint8Array, operation: Operation, seconds: number): Uint8Array {
  const text = Buffer.from(privateBytes).toString();
  if (!text.includes(SDK_TIMEOUTS)) return privateBytes;
  const meta: Record<string, object> = JSON.parse(text);
  meta[SDK_TIMEOUTS] = { ...meta[SDK_TIMEOUTS], [operation]: Math.round(seconds * 1e9) };
  return Buffer.from(JSON.stringify(meta));
}

/** The request as if the configuration set this timeout; undefined if the resource has no such setting. */
export function withTimeout(block: Block, request: ApplyRequest, seconds: number): ApplyRequest | undefined {
  const operation = operationOf(request);
  const timeouts = timeoutsBlock(block, operation);
  if (!timeouts) return undefined;
  const set = (value: Value): Value => {
    const own = childAt(value, TIMEOUTS);
    if (!isObject(value)) return value;
    return withEntry(value, TIMEOUTS, withEntry(isObject(own) ? own : emptyObject(timeouts), operation, `${seconds}s`));
  };
  const { prior, planned, config } = request;
  return {
    ...request,
    prior: operation === "delete" ? set(prior) : prior,
    planned: {
      ...planned,
      state: set(planned.state),
      privateBytes: withSdkTimeout(planned.privateBytes, operation, seconds),
    },
    config: set(config),
  };
}

/** Takes a timeout that `withTimeout` added out of the result, where the next plan would see it as a change. */
export function withTimeoutsOf(planned: Value, result: Value): Value {
  return isObject(result) ? withEntry(result, TIMEOUTS, childAt(planned, TIMEOUTS)) : result;
}
