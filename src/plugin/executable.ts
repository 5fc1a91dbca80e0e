import { accessSync, closeSync, constants, openSync, readSync } from "node:fs";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";

const ELF_MACHINES = new Map([
  [3, "ia32"],
  [40, "arm"],
  [62, "x64"],
  [183, "arm64"],
]);
const MACH_O = new Set([0xcffaedfe, 0xcefaedfe, 0xcafebabe]);

function readHeader(path: string): Buffer {
  const header = Buffer.alloc(20);
  const file = openSync(path, "r");
  try {
    readSync(file, header);
  } finally {
    closeSync(file);
  }
  return header;
}

/** What a file was built for, if this machine cannot run it. macOS and Windows emulate other processors. */
function foreignPlatform(header: Buffer): string | undefined {
  if (header.toString("latin1", 0, 2) === "MZ") return process.platform === "win32" ? undefined : "Windows";
  if (MACH_O.has(header.readUInt32BE())) return process.platform === "darwin" ? undefined : "macOS";
  if (header.toString("latin1", 0, 4) !== "\x7fELF") return undefined;
  const arch = ELF_MACHINES.get(header.readUInt16LE(18));
  if (process.platform === "darwin" || process.platform === "win32") return "Linux";
  const runs = arch === undefined || arch === process.arch || (arch === "ia32" && process.arch === "x64");
  return runs ? undefined : `Linux on ${arch}`;
}

/** Refuses a file that cannot run here. Left to the system, a foreign binary would be read as a shell script. */
export function assertExecutable(path: string): void {
  const refusal = (cause: string): UserError => new UserError(`the provider ${path} cannot be run: ${cause}`);
  let header: Buffer;
  try {
    header = readHeader(path);
    accessSync(path, constants.X_OK);
  } catch (error) {
    const causes = { ENOENT: "there is no such file", EISDIR: "it is a folder", EACCES: "it is not executable" };
    throw refusal(new Map(Object.entries(causes)).get(codeOf(error) ?? "") ?? messageOf(error));
  }
  const platform = foreignPlatform(header);
  if (platform)
    throw refusal(
      `it was built for another platform (${platform}); this machine is ${process.platform} on ${process.arch}`,
    );
}
