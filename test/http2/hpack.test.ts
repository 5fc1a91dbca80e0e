import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeHeaders, HeaderDecoder, MAX_HEADER_BYTES } from "../../src/http2/hpack.js";

const decode = (hex) => new HeaderDecoder().decode(Buffer.from(hex.replaceAll(" ", ""), "hex"));

test("what is written reads back, with the pseudo-headers first", () => {
  const value = fc.oneof(
    fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("latin1")),
    fc.constantFrom(126, 127, 128, 254, 255, 16_510, 16_511).map((length) => "x".repeat(length)),
  );
  const name = fc.oneof(fc.stringMatching(/^[a-z0-9-]{1,9}$/), fc.constant("__proto__"));
  const metadata = fc.dictionary(name, fc.oneof(value, fc.array(value, { minLength: 2 })));
  fc.assert(
    fc.property(metadata, (fields) => {
      const block = encodeHeaders({ ...fields, ":path": "/p" });
      expect(block.indexOf(":path")).toBe(3);
      expect(Object.entries(new HeaderDecoder().decode(block)).sort()).toEqual(
        Object.entries({ ...fields, ":path": "/p" }).sort(),
      );
    }),
    { seed: 1 },
  );
});

test("the table forgets its oldest entry first, and everything when it is shrunk to nothing", () => {
  const twoFit = "3f25 40016101 31 40016201 32 40016301 33";
  expect(decode(`${twoFit} be bf`)).toEqual({ a: "1", b: ["2", "2"], c: ["3", "3"] });
  expect(() => decode(`${twoFit} c0`)).toThrow("no entry 64");
  expect(() => decode(`${twoFit} 20 be`)).toThrow("no entry 62");
});

test.each([
  ["80", "no entry 0"],
  ["00 0561", "cut short"],
  ["ff 80", "cut short"],
  ["ff ffffffffff7f", "too large"],
  ["3f e21f", "more than 4096 bytes"],
  ["01 84 ffffffff", "end mark"],
  ["01 82 1fff", "inside a Huffman code"],
  ["01 81 18", "inside a Huffman code"],
])("the block %s is refused: %s", (hex, message) => {
  expect(() => decode(hex)).toThrow(message);
});

test("a small block cannot unfold beyond the limit", () => {
  const entry = `400161 7f911e ${"78".repeat(3984)}`;
  expect(decode(`${entry} be`).a).toHaveLength(2);
  expect(() => decode(entry + "be".repeat(20_000))).toThrow(`more than ${MAX_HEADER_BYTES} bytes`);
});
