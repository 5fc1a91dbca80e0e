import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, UserError } from "../errors/user-error.js";
import { binaryHash } from "./binary-hash.js";
import { h1Of } from "./hashes.js";
import { LIMITS } from "./limits.js";

/** The `h1:` hash of an unpacked package. Links count as what they point to. */
export async function folderHash(folder: string): Promise<string> {
  const files = new Map<string, string>();
  let entries = 0;
  const visit = async (parents: readonly string[]): Promise<void> => {
    for (const name of await readdir(join(folder, ...parents))) {
      if (++entries > LIMITS.packageEntries || parents.length >= LIMITS.packageDepth) {
        throw new UserError(
          `${folder} is too large for a provider package: the limit is ${LIMITS.packageEntries} entries, ${LIMITS.packageDepth} deep.`,
        );
      }
      // Such a name could pass for two lines of the listing.
      if (name.includes("\n")) throw new UserError(`${folder} holds a file with a line break in its name.`);
      const path = join(folder, ...parents, name);
      if ((await stat(path)).isDirectory()) await visit([...parents, name]);
      else files.set([...parents, name].join("/"), await binaryHash(path));
    }
  };
  await visit([]);
  return h1Of(files);
}

/** The provider's program in an unpacked package. `described` names the package in an error. */
export async function findBinary(folder: string, type: string, described: string): Promise<string> {
  const prefix = `terraform-provider-${type}`;
  const names = (await readdir(folder)).sort();
  const files = await Promise.all(
    names
      .filter((name) => name.startsWith(prefix) && /^(?:$|[_.])/.test(name.slice(prefix.length)))
      .map(async (name) => ({ path: join(folder, name), info: await stat(join(folder, name)) })),
  );
  // A manifest or a signature may share the prefix; the program is the large one.
  const [binary] = files.filter(({ info }) => info.isFile()).sort((a, b) => b.info.size - a.info.size);
  if (binary === undefined) {
    const found = names.length === 0 ? "It is empty." : `It holds: ${JSON.stringify(names.slice(0, 10))}.`;
    throw new UserError(`${described} has no provider binary: no file is named ${prefix} or ${prefix}_*. ${found}`);
  }
  if (process.platform !== "win32" && (binary.info.mode & 0o111) === 0) {
    throw new UserError(`${binary.path} is not executable. Run \`chmod +x\` on it.`);
  }
  return binary.path;
}

/** The names in a folder, or none where there is no such folder. */
export async function namesIn(folder: string): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return [];
    throw error;
  }
}
