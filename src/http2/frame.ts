// The numbers of HTTP/2's frames (RFC 9113), and the windows that this side offers.

export const FRAME = {
  data: 0,
  headers: 1,
  reset: 3,
  settings: 4,
  pushPromise: 5,
  ping: 6,
  goAway: 7,
  windowUpdate: 8,
  continuation: 9,
} as const;

export const FLAG = { ack: 1, endStream: 1, endHeaders: 4, padded: 8, priority: 32 } as const;
export const SETTING = { maxStreams: 3, streamWindow: 4 } as const;
/** Why a stream or a connection ends. */
export const CODE = { noError: 0, fault: 1, refused: 7, cancel: 8 } as const;

export const PREFACE: Buffer = Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
export const NO_BYTES: Buffer = Buffer.alloc(0);
export const FRAME_HEAD_BYTES = 9;
/** The size that every peer takes, and that none may pass unless it is asked to. */
export const MAX_FRAME_BYTES = 16_384;

export const DEFAULT_WINDOW_BYTES = 65_535;
export const STREAM_WINDOW_BYTES = 16 * 1024 * 1024;
export const SESSION_WINDOW_BYTES = 1024 * 1024 * 1024;

/** The top bit of a stream's id and of a window's growth is reserved. */
export const readUInt31 = (bytes: Buffer, at: number): number => bytes.readUInt32BE(at) & 0x7fff_ffff;

export function uint32s(...numbers: readonly number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * numbers.length);
  for (const [index, number] of numbers.entries()) bytes.writeUInt32BE(number, 4 * index);
  return bytes;
}
