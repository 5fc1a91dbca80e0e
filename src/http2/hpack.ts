// Header blocks (RFC 7541). Every form is read; only plain literals are written.
import { decodeHuffman } from "./huffman.js";

/** A repeated name has a list of values. Each character stands for one byte. */
export type Headers = Record<string, string | string[]>;

type Field = readonly [name: string, value: string];

/** The state of a half-made resource travels in a trailer. */
export const MAX_HEADER_BYTES = 64 * 1024 * 1024;
const MAX_TABLE_BYTES = 4096;

const STATIC_TABLE: readonly Field[] = `:authority :method=GET :method=POST :path=/ :path=/index.html :scheme=http
  :scheme=https :status=200 :status=204 :status=206 :status=304 :status=400 :status=404 :status=500 accept-charset
  accept-encoding=gzip,_deflate accept-language accept-ranges accept access-control-allow-origin age allow
  authorization cache-control content-disposition content-encoding content-language content-length content-location
  content-range content-type cookie date etag expect expires from host if-match if-modified-since if-none-match
  if-range if-unmodified-since last-modified link location max-forwards proxy-authenticate proxy-authorization range
  referer refresh retry-after server set-cookie strict-transport-security transfer-encoding user-agent vary via
  www-authenticate`
  .split(/\s+/)
  .map((entry) => {
    const [name = "", value = ""] = entry.replace("_", " ").split("=");
    return [name, value];
  });

const sizeOf = ([name, value]: Field): number => name.length + value.length + 32;

/** Reads the blocks of one connection, which must all come to it in order: they refer to one another. */
export class HeaderDecoder {
  /** The newest is first. */
  readonly #table: Field[] = [];
  #tableSize = 0;
  #capacity = MAX_TABLE_BYTES;
  #block: Buffer = Buffer.alloc(0);
  #at = 0;

  decode(block: Buffer): Headers {
    const headers: Headers = Object.create(null);
    this.#block = block;
    this.#at = 0;
    let size = 0;
    while (this.#at < block.length) {
      const field = this.#field();
      if (!field) continue;
      size += sizeOf(field);
      if (size > MAX_HEADER_BYTES) throw new Error(`a call's headers have more than ${MAX_HEADER_BYTES} bytes`);
      const [name, value] = field;
      const earlier = headers[name];
      if (Array.isArray(earlier)) earlier.push(value);
      else headers[name] = earlier === undefined ? value : [earlier, value];
    }
    return headers;
  }

  /** Undefined for an instruction that only resizes the table. */
  #field(): Field | undefined {
    const form = this.#peek();
    if (form & 0x80) return this.#lookUp(this.#integer(7));
    if (form & 0x40) {
      const field = this.#literal(6);
      this.#table.unshift(field);
      this.#tableSize += sizeOf(field);
      this.#evict();
      return field;
    }
    if (!(form & 0x20)) return this.#literal(4);
    this.#capacity = this.#integer(5);
    if (this.#capacity > MAX_TABLE_BYTES) throw new Error(`a header table has more than ${MAX_TABLE_BYTES} bytes`);
    this.#evict();
    return undefined;
  }

  #evict(): void {
    while (this.#tableSize > this.#capacity) this.#tableSize -= sizeOf(this.#table.pop() as Field);
  }

  #lookUp(index: number): Field {
    const field = index > STATIC_TABLE.length ? this.#table[index - STATIC_TABLE.length - 1] : STATIC_TABLE[index - 1];
    if (!field) throw new Error(`the header table has no entry ${index}`);
    return field;
  }

  #literal(indexBits: number): Field {
    const index = this.#integer(indexBits);
    return [index === 0 ? this.#text() : this.#lookUp(index)[0], this.#text()];
  }

  #text(): string {
    const coded = this.#peek() & 0x80;
    const length = this.#integer(7);
    const start = this.#at;
    this.#at += length;
    if (this.#at > this.#block.length) throw new Error("a header block is cut short");
    const bytes = this.#block.subarray(start, this.#at);
    return coded ? decodeHuffman(bytes) : bytes.toString("latin1");
  }

  #integer(bits: number): number {
    const full = (1 << bits) - 1;
    let value = this.#peek() & full;
    this.#at++;
    for (let more = value === full, weight = 1; more; weight *= 128, this.#at++) {
      if (weight > MAX_HEADER_BYTES) throw new Error("a number in a header block is too large");
      value += (this.#peek() & 127) * weight;
      more = this.#peek() > 127;
    }
    return value;
  }

  #peek(): number {
    const byte = this.#block[this.#at];
    if (byte === undefined) throw new Error("a header block is cut short");
    return byte;
  }
}

function withLength(text: string): string {
  if (text.length < 127) return String.fromCharCode(text.length) + text;
  let length = "\x7f";
  let rest = text.length - 127;
  for (; rest > 127; rest >>>= 7) length += String.fromCharCode(128 | (rest & 127));
  return length + String.fromCharCode(rest) + text;
}

/** Each block begins by giving up the table, which suits whatever size the peer has asked for. */
export function encodeHeaders(headers: Headers): Buffer {
  let pseudo = "\x20";
  let ordinary = "";
  for (const [name, values] of Object.entries(headers))
    for (const value of typeof values === "string" ? [values] : values) {
      const field = `\0${withLength(name)}${withLength(value)}`;
      if (name.startsWith(":")) pseudo += field;
      else ordinary += field;
    }
  return Buffer.from(pseudo + ordinary, "latin1");
}
