// A saved plan is a zip archive. It holds a copy of the lock file, and `apply` starts by comparing that with the real
// one (localRunForPlanFile in internal/backend/local/backend_local.go). So a plan whose copy names one more provider
// can be shown by anyone, but applied only once that is undone. What `exec` notes in a plan stands in comments there.
import { createHash } from "node:crypto";
import { UserError } from "../../errors/user-error.js";
import { citedOnly, type Entry } from "../../gate/journal.js";
import type { Reason } from "../../lifecycle/reason.js";
import type { Address } from "../../policy/address.js";
import { isObjectRule, type Rule } from "../../rules/rule.js";
import { formatPath } from "../../values/path.js";
import { LOCK_FILE } from "../exec/installed.js";
import { type Archive, packArchive } from "./archive.js";

const STAMP = "\n# spandrel-plan ";
const FORMAT = "2";
const SEALING_PROVIDER = 'provider "spandrel.invalid/apply-with/spandrel-exec" {\n  version = "1.0.0"\n';
/** The engine quotes the argument that it does not know, which is the only way to have it name Spandrel. */
const SEALING_BLOCK = `${SEALING_PROVIDER}  This_plan_is_sealed__Apply_it_through_spandrel_exec = true\n}\n`;

/** What `exec` knew when it made a plan. */
export interface Notes {
  /** It can be applied only through `exec`. */
  readonly isSealed: boolean;
  /** The proxy left the denials to the check of the whole plan. */
  readonly isGated: boolean;
  readonly workspace?: string | undefined;
  /** The sources of the providers that Spandrel stands in front of. */
  readonly providers?: readonly string[] | undefined;
  /** The objects that the plan shows as deleted, and whose deletes are to be left out. */
  readonly forgotten?: readonly Address[] | undefined;
  /** What the rules did while the plan was made. Format 1 does not have it. */
  readonly entries?: readonly Entry[] | undefined;
}

export interface Seal extends Notes {
  /** The reasons of `entries` by address, if each has one. Without the gate, a moved resource is under its old one. */
  readonly ruled: Readonly<Record<Address, readonly Reason[]>> | undefined;
  /** Whether the plan was made under rules that decide as these do. */
  isUnder(rules: readonly Rule[]): boolean;
  /** The same, of only those rules that a provider's plan can depend on. */
  isPlannedUnder(rules: readonly Rule[]): boolean;
}

/** It changes with what the rules would decide, and not with where they stand or the reasons that they give. */
function digestOf(rules: readonly Rule[]): string {
  const meanings = rules.map(({ resources, changes, condition, action, addresses, unknown, ...rule }) => {
    const later = [rule.isCreate, rule.onlyWarns, rule.includedIf?.map(({ text }) => text), rule.finalIn && true];
    return [
      resources.map(({ value }) => value),
      changes.map(({ value }) => formatPath(value)),
      condition?.text,
      action,
      // A rule that uses none of the keys that came later keeps the digest that it has in older seals.
      ...(addresses.length > 0 || unknown !== "wait" ? [addresses.map(({ value }) => value), unknown] : []),
      ...(later.some(Boolean) ? [later] : []),
    ];
  });
  return createHash("sha256").update(JSON.stringify(meanings)).digest("hex");
}

const planningDigestOf = (rules: readonly Rule[]): string =>
  digestOf(rules.filter((rule) => !isObjectRule(rule) || rule.action === "allow"));

const lockAndStamp = (archive: Archive): string[] => String(archive.get(LOCK_FILE)).split(STAMP);

/** Undefined for a plan that `exec` did not make. */
export function sealOf(archive: Archive, name: string): Seal | undefined {
  const [, stamp] = lockAndStamp(archive);
  if (stamp === undefined) return undefined;
  const [head = "", comment = ""] = stamp.split("\n");
  const [format, digest, planningDigest = digest] = head.split(" ");
  if (format !== "1" && format !== FORMAT)
    throw new UserError(`${name} was saved by a newer Spandrel. Upgrade, or plan again.`);
  let notes: Partial<Notes>;
  try {
    notes = format === "1" ? {} : JSON.parse(comment.slice("# ".length));
  } catch {
    throw new UserError(`the seal of ${name} is damaged. Plan again.`);
  }
  return {
    isGated: false,
    ...notes,
    ruled: notes.entries?.every(({ address }) => address)
      ? Object.fromEntries(notes.entries.map(({ address, reasons }) => [address, reasons]))
      : undefined,
    isSealed: stamp.includes(`\n${SEALING_PROVIDER}`),
    isUnder: (rules) => digestOf(rules) === digest,
    isPlannedUnder: (rules) => planningDigestOf(rules) === planningDigest,
  };
}

const withLock = (archive: Archive, lock: string): Promise<Buffer> =>
  packArchive(new Map(archive).set(LOCK_FILE, Buffer.from(lock)));

export function withSeal(archive: Archive, rules: readonly Rule[], { isSealed, ...notes }: Notes): Promise<Buffer> {
  const head = `${STAMP}${FORMAT} ${digestOf(rules)} ${planningDigestOf(rules)}`;
  const stamp = `${head}\n# ${JSON.stringify(notes, citedOnly)}\n${isSealed ? SEALING_BLOCK : ""}`;
  return withLock(archive, archive.get(LOCK_FILE) + stamp);
}

/** The plan as the engine wrote it. */
export const withoutSeal = (archive: Archive): Promise<Buffer> => withLock(archive, lockAndStamp(archive)[0] ?? "");
