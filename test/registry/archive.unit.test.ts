import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { writePackedMirror, zipOf } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { PLATFORM, scratchDir } from "../support/tools.js";

const BINARY = "terraform-provider-widget";

function userOf(zip: Buffer) {
  const release = { name: "acme/widget", version: "1.0.0", zips: { [PLATFORM]: zip } };
  return newUser({ SPANDREL_MIRROR: writePackedMirror(scratchDir(), [release]) });
}

/** The zip writer refuses bad names, so they are put in afterwards. */
async function withName(name: string) {
  const standIn = "q".repeat(name.length);
  const zip = await zipOf({ [BINARY]: "x", [standIn]: "y" });
  return Buffer.from(zip.toString("latin1").replaceAll(standIn, name), "latin1");
}

/** Sets a field of each of three entries in the table of contents. */
async function withField(offset: number, value: number) {
  const zip = await zipOf({ [BINARY]: "x".repeat(1000), a: "x".repeat(1000), b: "x".repeat(1000) });
  for (const { index } of zip.toString("latin1").matchAll(new RegExp(`PK${"\x01\x02"}`, "g"))) {
    zip.writeUInt32LE(value, index + offset);
  }
  return zip;
}
const [CRC, UNPACKED_SIZE] = [16, 24];

test.each([
  ["climbs out", () => withName("../../../../escaped"), "invalid relative path"],
  ["climbs out with backslashes", () => withName("..\\..\\escaped"), "invalid relative path"],
  ["has an absolute path", () => withName(`${scratchDir()}/escaped`), "absolute path"],
  ["has a line break in a name", () => withName("line\nbreak"), "not a safe file name"],
  ["holds a file twice", () => withName(`./${BINARY}`), "twice"],
  ["holds a link", () => zipOf({ [BINARY]: "../elsewhere" }, 0o120777), "is a link"],
  ["is too deep", () => zipOf({ [`${"a/".repeat(40)}b`]: "" }), "more than 32 deep"],
  ["outgrows its stated size", () => withField(UNPACKED_SIZE, 10), "too many bytes"],
  ["states a size above the limit", () => withField(UNPACKED_SIZE, 4e9), "more than 8 GiB"],
  ["has a damaged file", () => withField(CRC, 1), "is damaged"],
  ["is cut short", async () => (await zipOf({ [BINARY]: "x" })).subarray(0, 60), "refused as an archive"],
  ["has no provider", () => zipOf({ "README.md": "x" }), "has no provider binary"],
])("an archive that %s is refused, and leaves nothing", async (_, make, message) => {
  const user = userOf(await make());
  expect(await user.refusal("acme/widget")).toContain(message);
  expect([user.stored(), readdirSync(user.home)]).toEqual([[], ["the cache"]]);
});

test.each([0o100644, 0o104777])("a binary zipped with mode %i is plainly executable", async (mode) => {
  const { binary } = await userOf(await zipOf({ [BINARY]: "x" }, mode)).get("acme/widget");
  expect(statSync(binary).mode & 0o7122).toBe(0o100);
});
