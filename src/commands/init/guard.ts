// `init --guard`: writes or renews the guard of each root module. It prints nothing.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { messageOf, UserError } from "../../errors/user-error.js";
import { filesOfModule, readBy, settingsIn } from "../../hcl/modules.js";
import { compareVersions } from "../../registry/versions.js";
import { findRuleSet } from "../../rules/find.js";
import { guardIn, guardText, isOfGuard } from "../../terraform/exec/guard.js";
import { filesWithRules, rulesFileFor } from "../../terraform/exec/guard-rules.js";
import { likelyEngine } from "../../terraform/exec/installed.js";
import { GUARD_NAME } from "../../terraform/exec/session.js";
import { shownPath } from "../../yaml/text.js";
import { guardOfRoot, type RootModule } from "../doctor/root-modules.js";
import { versionOf } from "../doctor/tools.js";

const GUARD_FILE = "spandrel.tf";

/** The releases that brought ephemeral variables. */
const EPHEMERAL_SINCE = { tofu: "1.11.0", terraform: "1.10.0" };

async function hasEphemerals(dir: string): Promise<boolean> {
  const engine = likelyEngine(dir, process.env);
  const version = await versionOf(engine, dir);
  return version === undefined || compareVersions(version, EPHEMERAL_SINCE[engine]) >= 0;
}

/** The block on one line, or as `fmt` lays it out. */
const BLOCK = new RegExp(`^(\uFEFF?)variable\\s+"?${GUARD_NAME}"?\\s*\\{(?:.*\\}[ \\t]*$|[\\s\\S]*?^\\})\\r?\\n?`, "m");

/** All else in the file stays as it is. */
function withGuard(name: string, text: string, guard: string): string {
  const fitted = (lines: string): string => (text.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines);
  const settingsOf = (source: string) => settingsIn([{ name, text: () => source }]);
  if (!settingsOf(text).some(isOfGuard)) return text + fitted(`${text.trim() === "" ? "" : "\n"}${guard}`);
  const others = settingsOf(text).filter((each) => !isOfGuard(each));
  if (name.endsWith(".json") || !isDeepStrictEqual(settingsOf(text.replace(BLOCK, "$1")), others))
    throw new UserError(`the guard in ${shownPath(name)} cannot be renewed there. Take it out, and run this again.`);
  return text.replace(BLOCK, (_, mark: string) => mark + fitted(guard));
}

export type Guarded =
  | { readonly kind: "written" | "renewed" | "current"; readonly file: string }
  /** A unit's guard is Terragrunt's to generate. `block` is given if it has none yet. */
  | { readonly kind: "unit"; readonly block: string | undefined };

const generateBlock = (guard: string): string => `generate "spandrel" {
  path      = "${GUARD_FILE}"
  if_exists = "overwrite_terragrunt"
  contents  = <<-GUARD
${guard.replace(/^(?=.)/gm, "    ")}  GUARD
}
`;

/** It throws a `UserError` where the guard would stop every run, or cannot be written. */
export async function writeGuard(root: RootModule): Promise<Guarded> {
  const { dir } = root;
  if (root.isUnit) {
    const found = guardOfRoot(root);
    if (found === "generated" || (found && !found.isString)) return { kind: "unit", block: undefined };
    return { kind: "unit", block: generateBlock(guardText({ isEphemeral: await hasEphemerals(dir) })) };
  }
  const { files } = await findRuleSet(dir, { engine: "terraform" });
  if (filesWithRules(files).length === 0)
    throw new UserError(
      `${shownPath(files[0] ?? dir)} has no rules, so a guard would stop every run. None was written.`,
    );
  const holder = readBy("tofu", filesOfModule(dir)).find((each) => guardIn([each], "tofu"));
  const file = holder?.name ?? join(dir, GUARD_FILE);
  const guard = guardText({ isEphemeral: await hasEphemerals(dir), rulesFile: rulesFileFor(dir, files) });
  try {
    const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    const before = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    const after = withGuard(file, before, guard);
    if (after === before) return { kind: "current", file };
    writeFileAtomic.sync(file, after);
    return { kind: holder ? "renewed" : "written", file };
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`cannot write ${shownPath(file)}: ${messageOf(error)}.`);
  }
}
