// Whatever a parser is given, it answers or raises a UserError. FUZZ_RUNS and FUZZ_SEED make the run longer or other.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UserError } from "../../src/errors/user-error.js";
import { parseHandshake } from "../../src/plugin/handshake.js";
import { lockFileWith, readLock } from "../../src/project/files/lock.js";
import { reveal, secret } from "../../src/projection/property-value.js";
import { RECORD_KEY, readRecord, writeRecord } from "../../src/pulumi/state/record.js";
import { ANY, formatPath, isWritable, MAX_PATH_LENGTH, parsePattern } from "../../src/values/path.js";
import { scratchDir } from "../support/tools.js";

const RUNS = { numRuns: Number(process.env.FUZZ_RUNS ?? 1000), seed: Number(process.env.FUZZ_SEED ?? 1) };

const anyText = fc.string({ unit: "binary" });
const madeOf = (...pieces) => fc.string({ unit: fc.oneof(fc.constantFrom(...pieces), anyText), maxLength: 12 });

/** A valid text with a few stretches cut out, repeated or replaced. */
const damaged = (valid, ...pieces) =>
  fc
    .tuple(
      valid,
      fc.array(fc.tuple(fc.nat(), fc.nat(12), madeOf(...pieces), fc.nat(2)), { minLength: 1, maxLength: 3 }),
    )
    .map(([text, edits]) =>
      edits.reduce((now, [where, length, insert, times]) => {
        const at = where % (now.length + 1);
        return now.slice(0, at) + now.slice(at, at + length).repeat(times) + insert + now.slice(at + length);
      }, text),
    );

/** The answer, or undefined after a clear error. */
function attempt(parse) {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    expect(error.message).toMatch(/^.{10,20000}$/s);
  }
}

const PATH_PIECES = [".", "[", "]", '"', "\\", "*", "a", "0", '["', '"]', "[1]"];
const pattern = fc.array(fc.oneof(madeOf(...PATH_PIECES).filter(isWritable), fc.nat(1e6), fc.constant(ANY)), {
  minLength: 1,
  maxLength: 5,
});

test("a path reads back as it was printed", () => {
  fc.assert(
    fc.property(pattern, (steps) => void expect(parsePattern(formatPath(steps))).toEqual(steps)),
    RUNS,
  );
});

test("text that is read as a path means the same when printed", () => {
  fc.assert(
    fc.property(fc.oneof(madeOf(...PATH_PIECES), damaged(pattern.map(formatPath), ...PATH_PIECES)), (text) => {
      const steps = attempt(() => parsePattern(text));
      if (steps) expect(parsePattern(formatPath(steps))).toEqual(steps);
    }),
    RUNS,
  );
});

test("a handshake never points off this machine or at another protocol", () => {
  const lines = fc.constantFrom(
    "1|5|unix|/tmp/plugin1|grpc|",
    "1|6|tcp|127.0.0.1:1234|grpc|MIIB",
    "1|6|tcp|[::1]:1|grpc",
  );
  fc.assert(
    fc.property(damaged(lines, "|", "tcp", "@", ".example", ":", "7", "\0"), (line) => {
      const found = attempt(() => parseHandshake(line));
      if (found) expect([5, 6]).toContain(found.protocol);
      if (found?.network === "tcp")
        expect(new URL(`http://${found.address}`).hostname).toMatch(/^(127\.\d+\.\d+\.\d+|\[::1\]|localhost)$/);
    }),
    RUNS,
  );
});

test.each(["127.0.770.1:1234", "127.0.0.1:77777"])("a handshake that names %s is refused", (address) => {
  expect(() => parseHandshake(`1|6|tcp|${address}|grpc|`)).toThrow(UserError);
});

const versioned = fc.record({ version: fc.nat(), json: fc.json() }, { noNullPrototype: true });
const record = fc.record({
  type: anyText,
  stored: fc.record({
    state: versioned,
    privateBytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    identity: fc.option(versioned, { nil: undefined }),
  }),
  tainted: fc.boolean(),
  drifted: fc.array(anyText),
});
const read = (value) => readRecord(new Map([[RECORD_KEY, value]]));
const JSON_PIECES = ["{", "}", "[", '"', ",", ":", "null", "-1", "1e999", '"format":2,', '"__proto__":{},'];

test("a state record reads back whole, and a damaged one is refused or is a record", () => {
  fc.assert(
    fc.property(record, (given) => void expect(read(writeRecord(given))).toEqual(given)),
    RUNS,
  );
  const texts = record.map((given) => reveal(writeRecord(given)));
  fc.assert(
    fc.property(fc.oneof(damaged(texts, ...JSON_PIECES), fc.json()), (text) => {
      const found = attempt(() => read(secret(text)));
      if (found) expect(read(writeRecord(found))).toEqual(found);
    }),
    RUNS,
  );
});

const LOCK = `format: 1
providers:
  tls:
    source: hashicorp/tls
    version: 4.0.5
    hashes:
      - h1:AAAA
      - zh:00ff
`;

function lockIn(dir, text) {
  writeFileSync(join(dir, "spandrel.lock"), text);
  return readLock(dir);
}

test("a damaged lock is refused, or holds entries that can be written and read again", () => {
  const dir = scratchDir();
  const pieces = ["\n", "  ", ": ", "- ", "&a ", "*a", "<<: ", "!!binary ", "{", "[", "---\n", "__proto__", "? "];
  fc.assert(
    fc.property(damaged(fc.constant(LOCK), ...pieces), (text) => {
      const lock = attempt(() => lockIn(dir, text));
      if (!lock) return;
      const written = lockFileWith({ file: { ...lock.file, text: "" }, providers: new Map() }, lock.providers);
      expect(lockIn(dir, written.text).providers).toEqual(lock.providers);
    }),
    RUNS,
  );
});

test("input built to exhaust time, memory or the stack is refused", () => {
  const dir = scratchDir();
  const laughs = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join("\n");
  const attacks = [
    () => parsePattern(`["${'\\"'.repeat(MAX_PATH_LENGTH / 2 - 2)}x`),
    () => parsePattern("a.".repeat(5e6)),
    () => parseHandshake("|".repeat(5e6)),
    () => read(secret("[".repeat(1e6))),
    () => read(secret(`${"[".repeat(1e5)}${"]".repeat(1e5)}`)),
    () => lockIn(dir, `format: 1\na0: &a0 x\n${laughs}`),
    () => lockIn(dir, `format: 1\nproviders: ${"[".repeat(1e5)}`),
    () => lockIn(dir, `format: 1\n#${"x".repeat(1e8)}`),
  ];
  for (const attack of attacks) expect(attack).toThrow(UserError);
});
