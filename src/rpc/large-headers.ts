// A Pulumi plugin reports a half-made resource by putting its whole state in one trailer. Node sends a field of any
// size, but at one over 64 KiB (NGHTTP2_HD_MAX_NV in nghttp2's lib/nghttp2_hd.h, which no option raises) it drops the
// connection, and the engine would never learn of the object. So such headers are taken out before Node sees them.
import { Transform } from "node:stream";

/** What grpc-go accepts (defaultClientMaxHeaderListSize in internal/transport/defaults.go), so no more could be passed on. */
export const MAX_HEADER_BYTES = 16 * 1024 * 1024;

/** The one field that Node sees in their place. */
export const TAKEN = "spandrel-taken";

// RFC 9113, sections 4.1 and 6.2.
const FRAME_HEAD_BYTES = 9;
const MAX_FRAME_BYTES = 16_384;
const [HEADERS, CONTINUATION] = [1, 9];
const [END_STREAM, END_HEADERS, PADDED, PRIORITY] = [0x1, 0x4, 0x8, 0x20];

function fragmentOf(frame: Buffer): Buffer {
  const flags = frame[3] === HEADERS ? frame.readUInt8(4) : 0;
  const start = FRAME_HEAD_BYTES + (flags & PADDED ? 1 : 0) + (flags & PRIORITY ? 5 : 0);
  return frame.subarray(start, frame.length - (flags & PADDED ? frame.readUInt8(FRAME_HEAD_BYTES) : 0));
}

/** Names and values in turn, as in Node's `rawHeaders`. */
async function decodeBlock(block: Buffer): Promise<string[]> {
  const decompressor = (await import("hpack.js")).default.decompressor.create({ table: { maxSize: 0 } });
  decompressor.write(block);
  await new Promise((resolve, reject) => decompressor.execute((error) => (error ? reject(error) : resolve(null))));
  const raw: string[] = [];
  for (let field = decompressor.read(); field; field = decompressor.read()) raw.push(field.name, field.value);
  return raw;
}

/** RFC 7541: a table size of 0, `:status: 200` unless these are trailers, and an empty literal field. */
function placeholder(first: Buffer, raw: readonly string[]): Buffer {
  const block = [0x20, ...(raw[0] === ":status" ? [0x88] : []), 0, TAKEN.length, ...Buffer.from(TAKEN), 0];
  const flags = END_HEADERS | (first.readUInt8(4) & END_STREAM);
  return Buffer.from([0, 0, block.length, HEADERS, flags, ...first.subarray(5, FRAME_HEAD_BYTES), ...block]);
}

/**
 * Passes on what a server sends, but for header blocks of more than one frame, which go to `onTaken`. The session must
 * set `headerTableSize: 0`, so that no block depends on another.
 */
export function takeLargeHeaders(onTaken: (streamId: number, raw: string[]) => void): Transform {
  let rest: Buffer = Buffer.alloc(0);
  const held: Buffer[] = [];
  let heldBytes = 0;

  async function filter(chunk: Buffer): Promise<Buffer> {
    const passed: Buffer[] = [];
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= FRAME_HEAD_BYTES) {
      const size = rest.readUIntBE(0, 3);
      if (size > MAX_FRAME_BYTES) throw new Error("the server does not speak HTTP/2");
      if (rest.length < FRAME_HEAD_BYTES + size) break;
      const frame = rest.subarray(0, FRAME_HEAD_BYTES + size);
      rest = rest.subarray(frame.length);
      const ends = (frame.readUInt8(4) & END_HEADERS) !== 0;
      if (!(held.length > 0 ? frame[3] === CONTINUATION : frame[3] === HEADERS && !ends)) {
        passed.push(frame);
        continue;
      }
      held.push(frame);
      heldBytes += size;
      if (heldBytes > MAX_HEADER_BYTES) throw new Error(`a call's headers have more than ${MAX_HEADER_BYTES} bytes`);
      if (!ends) continue;
      const [first = frame] = held;
      const raw = await decodeBlock(Buffer.concat(held.splice(0).map(fragmentOf)));
      heldBytes = 0;
      onTaken(first.readUInt32BE(5), raw);
      passed.push(placeholder(first, raw));
    }
    return Buffer.concat(passed);
  }

  return new Transform({
    transform: (chunk: Buffer, _, done) => void filter(chunk).then((passed) => done(null, passed), done),
  });
}
