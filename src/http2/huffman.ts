// The Huffman code of header text (RFC 7541, appendix B). It is canonical, so the lengths of its codes define it.

/** One base-32 digit for each byte value, and a last one for the end mark. */
const LENGTHS = Array.from(
  "dnsssssssoussussssssssusssssssss6aacd68baa8b8666555666666678f6ca" +
    "d67777777777777777777777878djde6f56565666577666567655677777fbeds" +
    "kmkkmmmnmnnnnnonoomnonnnnlmnmnnomlkmmnnlnmmolmnnllmlnmnnkmmmnmmn" +
    "qqkjmnmpqqqrrqopjlqrrqrollqqsrrrkoklmllnmmppooqnqrqqrrrrrsrrrrrq" +
    "u",
  (digit) => Number.parseInt(digit, 32),
);
const END_MARK = 256;

/** By the length of their codes, and then in the order of the codes. */
const SYMBOLS: number[][] = Array.from({ length: Math.max(...LENGTHS) + 1 }, () => []);
for (const [symbol, length] of LENGTHS.entries()) SYMBOLS[length]?.push(symbol);

/** Each character of the result stands for one byte. */
export function decodeHuffman(bytes: Buffer): string {
  const text = Buffer.allocUnsafe(2 * bytes.length);
  let size = 0;
  let length = 0;
  // How far the bits so far lie beyond the first code of their length.
  let rank = 0;
  for (const byte of bytes)
    for (let shift = 7; shift >= 0; shift--) {
      const symbols = SYMBOLS[++length] ?? [];
      rank = 2 * rank + ((byte >> shift) & 1);
      if (rank >= symbols.length) {
        rank -= symbols.length;
        continue;
      }
      const symbol = symbols[rank] ?? END_MARK;
      if (symbol === END_MARK) throw new Error("a header holds the Huffman code's end mark");
      text[size++] = symbol;
      length = rank = 0;
    }
  const padding = 2 ** length - 1;
  if (length > 7 || ((bytes.at(-1) ?? 0) & padding) !== padding) throw new Error("a header ends inside a Huffman code");
  return text.toString("latin1", 0, size);
}
