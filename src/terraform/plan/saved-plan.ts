// A saved plan is a zip archive. It holds a copy of the lock file, and `apply` starts by comparing that with the real
// one. So a plan whose copy names one more provider can be shown by anyone, but applied only once that is undone.
import { createHash } from "node:crypto";
import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import writeFileAtomic from "write-file-atomic";
import yauzl from "yauzl";
import yazl from "yazl";
import { messageOf, UserError } from "../../errors/user-error.js";
import { formatLimit } from "../../registry/limits.js";
import { type Rule, rulesFor } from "../../rules/rule.js";
import { formatPath } from "../../values/path.js";
import { globalOptions } from "../exec/command-line.js";
import { LOCK_FILE } from "../exec/installed.js";
import { type Command, runAside } from "../exec/run.js";

const MOST_BYTES = 2 * 1024 ** 3;
const STAMP = "\n# spandrel-plan ";
const VERSION = "1";
const SEAL = 'provider "spandrel.invalid/apply-with/spandrel-exec" {\n  version = "1.0.0"\n}\n';

type Entries = Map<string, Buffer>;

async function isArchive(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer: start } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return start.toString() === "PK";
}

/** Undefined for anything else than a readable plan, such as one that OpenTofu has encrypted. */
async function readPlan(path: string): Promise<Entries | undefined> {
  if (!(await isArchive(path))) return undefined;
  const entries: Entries = new Map();
  try {
    const zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, { lazyEntries: true });
    const streamOf = promisify<yauzl.Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
    let size = 0;
    const take = async (entry: yauzl.Entry): Promise<void> => {
      size += entry.uncompressedSize;
      if (size > MOST_BYTES) throw new Error(`it unpacks to more than ${formatLimit(MOST_BYTES)}`);
      entries.set(entry.fileName, await buffer(await streamOf(entry)));
      zip.readEntry();
    };
    await new Promise((resolve, reject) => {
      zip.on("entry", (entry: yauzl.Entry) => take(entry).catch(reject));
      zip.on("end", resolve).on("error", reject).readEntry();
    }).finally(() => zip.close());
  } catch (error) {
    throw new UserError(`cannot read the saved plan ${path}: ${messageOf(error)}.`);
  }
  return entries.has(LOCK_FILE) ? entries : undefined;
}

function packed(entries: Entries, lock: string): Promise<Buffer> {
  const zip = new yazl.ZipFile();
  for (const [name, content] of entries) zip.addBuffer(name === LOCK_FILE ? Buffer.from(lock) : content, name);
  zip.end();
  return buffer(zip.outputStream);
}

/** It changes with what the rules would decide, and not with where they stand or the reasons that they give. */
function digestOf(rules: readonly Rule[]): string {
  const meanings = rules.map(({ resources, changes, condition, action }) => [
    resources.map(({ value }) => value),
    changes.map(({ value }) => formatPath(value)),
    condition?.text,
    action,
  ]);
  return createHash("sha256").update(JSON.stringify(meanings)).digest("hex");
}

/** Notes in a plan that the rules have seen it. If they had a say in it, it can then be applied only through them. */
export async function stampPlan(path: string, rules: readonly Rule[], kind: "checked" | "ruled"): Promise<void> {
  const entries = await readPlan(path);
  if (!entries) return;
  const lock = `${entries.get(LOCK_FILE)}${STAMP}${VERSION} ${digestOf(rules)}\n${kind === "ruled" ? SEAL : ""}`;
  await writeFileAtomic(path, await packed(entries, lock));
}

interface ShownPlan {
  readonly resource_changes?: readonly { address: string; type: string; change: { actions: readonly string[] } }[];
}

/** The engine sends the delete of a planned replacement without planning again, so no rule could stop it then. */
async function refuseUnruledReplacements(path: string, rules: readonly Rule[], apply: Command): Promise<void> {
  const shown = await runAside({ ...apply, args: [...globalOptions(apply.args), "show", "-json", path] });
  if (!shown.ok) throw new UserError(`cannot check the saved plan ${path} against the rules:\n${shown.stderr.trim()}`);
  const { resource_changes: changes = [] }: ShownPlan = JSON.parse(shown.stdout.slice(shown.stdout.indexOf("{")));
  const replaced = changes.find(
    ({ type, change: { actions } }) =>
      actions.includes("create") && actions.includes("delete") && rulesFor(rules, type).length > 0,
  );
  if (replaced)
    throw new UserError(
      `${path} was planned without the rules as they are now, and replaces ${replaced.address}, which a rule may protect.\n` +
        "  Nothing was applied. Plan again through `spandrel exec`.",
    );
}

/** The file to give to `apply`: the plan itself, or a copy in `scratch` that the engine will accept. */
export async function planToApply(
  path: string,
  scratch: string,
  rules: readonly Rule[],
  apply: Command,
): Promise<string> {
  const entries = await readPlan(path);
  if (!entries) return path;
  const [lock = "", stamp] = String(entries.get(LOCK_FILE)).split(STAMP);
  const [version, digest] = stamp?.split(/\s/) ?? [VERSION];
  if (version !== VERSION) throw new UserError(`${path} was saved by a newer Spandrel. Upgrade, or plan again.`);
  if (rules.length > 0 && digest !== digestOf(rules)) await refuseUnruledReplacements(path, rules, apply);
  if (!stamp?.endsWith(SEAL)) return path;
  if (rules.length === 0) throw new UserError(`${path} was planned with rules, and now there are none. Plan again.`);
  const copy = join(scratch, "plan");
  await writeFile(copy, await packed(entries, lock), { mode: 0o600 });
  return copy;
}
