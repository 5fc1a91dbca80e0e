import fc from "fast-check";
import { expect, test } from "vitest";
import { PREFACE } from "../../src/http2/frame.js";
import { frameReader } from "../../src/http2/frame-reader.js";

const hex = (text) => Buffer.from(text.replaceAll(/\s/g, ""), "hex");

function read(...chunks) {
  const frames = [];
  const take = frameReader(PREFACE, ({ type, id, payload, size }) => frames.push([type, id, `${payload}`, size]));
  for (const chunk of chunks) take(chunk);
  return frames;
}

test("frames come whole, without padding or priority, wherever the bytes are cut", () => {
  const frames = hex(`000009 01 28 00000001 02 0000000010 61 0000   000001 09 00 00000001 62   000001 09 04 00000001 63
    000004 00 08 80000001 01 6465 00   000000 00 01 00000001   000001 f0 08 00000000 66`);
  const bytes = Buffer.concat([PREFACE, frames]);
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
      const starts = [0, ...cuts.sort((a, b) => a - b)];
      expect(read(...starts.map((start, index) => bytes.subarray(start, starts[index + 1])))).toEqual([
        [1, 1, "abc", 9],
        [0, 1, "de", 4],
        [0, 1, "", 0],
        [0xf0, 0, "f", 1],
      ]);
    }),
    { seed: 1 },
  );
});

test.each([
  ["004001 00 00 00000001", "more than 16384 bytes"],
  ["000002 00 08 00000001 0200", "type 0 cannot have 2 bytes"],
  ["000000 00 08 00000001", "type 0 cannot have 0 bytes"],
  ["000001 01 24 00000001 00", "type 1 cannot have 1 bytes"],
  ["000001 03 00 00000001 00", "type 3 cannot have 1 bytes"],
  ["000001 04 00 00000000 00", "type 4 cannot have 1 bytes"],
  ["000000 09 04 00000001", "out of order"],
  ["000000 01 00 00000001 000000 00 00 00000001", "out of order"],
  ["000000 01 00 00000001 000000 09 04 00000003", "out of order"],
])("%s is refused: %s", (frames, message) => {
  expect(() => read(PREFACE, hex(frames))).toThrow(message);
});

test("another protocol is named as the cause", () => {
  expect(() => read(Buffer.from("GET / HTTP/1.1\r\n"))).toThrow("does not speak HTTP/2");
});

test("a header block that never ends is refused", () => {
  const piece = Buffer.concat([hex("004000 09 00 00000001"), Buffer.alloc(16_384)]);
  expect(() => read(PREFACE, hex("000000 01 00 00000001"), ...Array(4096).fill(piece))).toThrow("headers have more");
});
