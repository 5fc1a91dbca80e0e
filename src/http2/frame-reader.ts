import { FLAG, FRAME, FRAME_HEAD_BYTES, MAX_FRAME_BYTES, NO_BYTES, readUInt31 } from "./frame.js";
import { MAX_HEADER_BYTES } from "./hpack.js";

/** A frame without its padding. A header block is one frame, however many carried it. */
export interface Frame {
  readonly type: number;
  readonly flags: number;
  readonly id: number;
  readonly payload: Buffer;
  /** As sent, which is what a window counts. */
  readonly size: number;
}

function fitsType(type: number, size: number): boolean {
  switch (type) {
    case FRAME.reset:
    case FRAME.windowUpdate:
      return size === 4;
    case FRAME.settings:
      return size % 6 === 0;
    case FRAME.ping:
      return size === 8;
    case FRAME.goAway:
      return size >= 8;
    default:
      return true;
  }
}

function frameAt(bytes: Buffer, at: number, size: number): Frame {
  const type = bytes.readUInt8(at + 3);
  const flags = bytes.readUInt8(at + 4);
  let start = at + FRAME_HEAD_BYTES;
  let end = start + size;
  if (flags & FLAG.padded && (type === FRAME.data || type === FRAME.headers)) end -= bytes[start++] ?? 0;
  if (flags & FLAG.priority && type === FRAME.headers) start += 5;
  if (start > end || !fitsType(type, size)) throw new Error(`a frame of type ${type} cannot have ${size} bytes`);
  return { type, flags, id: readUInt31(bytes, at + 5), payload: bytes.subarray(start, end), size };
}

function joiningHeaders(onFrame: (frame: Frame) => void): (frame: Frame) => void {
  let open: { first: Frame; pieces: Buffer[]; size: number } | undefined;
  return (frame) => {
    if (open ? frame.type !== FRAME.continuation || frame.id !== open.first.id : frame.type === FRAME.continuation)
      throw new Error("the frames of a header block are out of order");
    if (!open && (frame.type !== FRAME.headers || frame.flags & FLAG.endHeaders)) return onFrame(frame);
    open ??= { first: frame, pieces: [], size: 0 };
    open.pieces.push(frame.payload);
    open.size += FRAME_HEAD_BYTES + frame.size;
    if (open.size > MAX_HEADER_BYTES) throw new Error(`a call's headers have more than ${MAX_HEADER_BYTES} bytes`);
    if (!(frame.flags & FLAG.endHeaders)) return;
    const whole = { ...open.first, payload: Buffer.concat(open.pieces) };
    open = undefined;
    onFrame(whole);
  };
}

/** Takes a connection's bytes, which must begin with `preface`, in chunks of any size. It throws at the first fault. */
export function frameReader(preface: Buffer, onFrame: (frame: Frame) => void): (chunk: Buffer) => void {
  const take = joiningHeaders(onFrame);
  let awaited = preface;
  let rest = NO_BYTES;
  return (chunk) => {
    const bytes = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    let at = Math.min(awaited.length, bytes.length);
    if (at > 0) {
      if (bytes.compare(awaited, 0, at, 0, at) !== 0) throw new Error("the peer does not speak HTTP/2");
      awaited = awaited.subarray(at);
    }
    while (at + FRAME_HEAD_BYTES <= bytes.length) {
      const size = bytes.readUIntBE(at, 3);
      if (size > MAX_FRAME_BYTES) throw new Error(`a frame has more than ${MAX_FRAME_BYTES} bytes`);
      if (at + FRAME_HEAD_BYTES + size > bytes.length) break;
      take(frameAt(bytes, at, size));
      at += FRAME_HEAD_BYTES + size;
    }
    rest = at < bytes.length ? bytes.subarray(at) : NO_BYTES;
  };
}
