// One entry under `rules`, and all that can be wrong with it whatever the providers are.

import { UserError } from "../errors/user-error.js";
import { type Pattern, parsePattern } from "../values/path.js";
import type { YamlPath } from "../yaml/document.js";
import type { RuleEntry } from "./file-format.js";
import { isDefaultPack } from "./locate.js";
import type { Condition, Named, Rule, Variable } from "./rule.js";

/** Where a rule is written, and what the includes that led there say of it. */
export interface Origin extends Pick<Rule, "file" | "depth" | "included" | "includedIf" | "finalIn"> {
  readonly isOnlyWarning: boolean;
  lineOf(path: YamlPath): number;
}

export const located = (file: string, line: number, text: string): string => `${file}:${line}: ${text}`;

function eachOf({ lineOf }: Origin, path: YamlPath, entry: string | string[] = []): Named<string>[] {
  if (typeof entry === "string") return [{ value: entry, line: lineOf(path) }];
  return entry.map((value, index) => ({ value, line: lineOf([...path, index]) }));
}

/** Runs `read`, and puts the file and line in front of its error. */
export function at<T>({ file }: Origin, line: number, read: () => T, lead = ""): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof UserError ? new UserError(located(file, line, lead + error.message)) : error;
  }
}

/** The key that does not go with the others, and why. */
function conflictIn(entry: RuleEntry): [string, string] | undefined {
  const { resource, address, change, create, then, order, unknown, until } = entry;
  if (resource === undefined && address === undefined)
    return ["resource", '`resource` is missing. A rule needs `resource`, `address` or both; `"*"` is every type.'];
  if (order !== undefined && then !== "replace") return ["order", "`order` goes only with `then: replace`."];
  if (until !== undefined && then !== "allow") return ["until", "`until` goes only with `then: allow`."];
  if (entry["only-warn"] !== undefined && then !== "deny" && then !== "forbid")
    return ["only-warn", "`only-warn` goes only with `then: deny` or `then: forbid`."];
  if (create && then !== "forbid" && then !== "allow")
    return ["create", "`create` goes only with `then: forbid` or `then: allow`."];
  if (create && change !== undefined)
    return ["create", "`create` does not go with `change`: a new object has no old values. Write a rule for each."];
  if (create || change !== undefined) return undefined;
  if (unknown !== undefined)
    return ["unknown", "`unknown` goes only with `change` or `create`: a delete waits for no value."];
  if (then !== "replace" && then !== "keep" && then !== "ignore" && then !== "forbid") return undefined;
  const instead = {
    replace: "",
    ignore: "",
    keep: " To leave an object behind, use `forget`.",
    forbid: " To stop a delete, use `deny`. To stop a create, add `create: true`.",
  };
  return ["then", `\`then: ${then}\` needs \`change\`: a path, or \`"*"\` for any.${instead[then]}`];
}

const asList = (key: string, items: readonly string[]): string =>
  `\`${key}: [${items.map((item) => (/^[\w.]+$/.test(item) ? item : JSON.stringify(item))).join(", ")}]\``;

/** Terraform's types have no dot. Pulumi's tokens may, after a colon or a wildcard: `kubernetes:storage.k8s.io/v1:StorageClass`. */
function readType(type: string): string {
  if (/^urn:|^[^:/]*(\.|\[["\d])/.test(type) && !/^\*.*\*$/.test(type))
    throw new UserError(`\`${type}\` is an address, and \`resource\` takes a type. Write \`address: ${type}\`.`);
  const parts = type.split(/[\s,;|]+/).filter((part) => /\w|\*/.test(part) && part !== "or" && part !== "and");
  if (parts.length > 1)
    throw new UserError(`\`${type}\` is read as one name, which no type has. Write ${asList("resource", parts)}.`);
  const [stray] = /[^\w*:/.$@-]/u.exec(type) ?? [];
  if (stray === undefined) return type;
  const shown = /[!-~]/.test(stray)
    ? `\`${stray}\``
    : `U+${stray.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  throw new UserError(
    `\`${type}\` has the character ${shown}, which no resource type has. \`*\` is the only wildcard.`,
  );
}

function readAddress(address: string): string {
  const parts = address.split(/(?<!\["[^"]{0,256}),\s+/);
  if (parts.length > 1)
    throw new UserError(`\`${address}\` is read as one address. Write ${asList("address", parts)}.`);
  if (/^[“‘]/.test(address)) throw new UserError(`the address ${address} is in curly quotes. Type plain ones.`);
  if (address !== address.trim()) throw new UserError(`the address \`${address}\` starts or ends with white space.`);
  return address;
}

function readPath(path: string): Pattern {
  // A map's key may have a space in it, and an attribute's name may not.
  if (/^([^."[]*\s|[^"]*,)\s*\S/.test(path))
    throw new UserError(`\`${path}\` is read as one path. Write ${asList("change", path.trim().split(/[\s,]+/))}.`);
  return parsePattern(path);
}

/** The variables that a condition may not read. Each says why, in the end of a sentence. */
export type MissingVariables = Partial<Record<Variable, string>>;

function missingVariables({ create, change }: RuleEntry): MissingVariables {
  if (create) return { old: "a rule with `create` is about a new object. Read `new`." };
  const created = "only a rule with `create: true` has that.";
  if (change !== undefined) return { created, existing: created };
  return { created, existing: created, new: "a rule without `change` is about a delete. Read `old`, or add `change`." };
}

export async function readCondition(
  origin: Origin,
  written: RuleEntry["if"],
  line: number,
  missing: MissingVariables,
): Promise<Condition | undefined> {
  if (written === undefined) return undefined;
  const { compileCondition, deferCondition } = await import("./cel/condition.js");
  if (isDefaultPack(origin.file)) return deferCondition(String(written).trim(), line);
  const read = (): Condition => {
    const condition = compileCondition(String(written).trim(), line);
    const name = condition.variables.find((each) => missing[each]);
    if (name) throw new UserError(`reads \`${name}\`, but ${missing[name]}`);
    return condition;
  };
  return at(origin, line, read, "the condition ");
}

export async function readRule(origin: Origin, entry: RuleEntry, index: number): Promise<Rule> {
  const { file, depth, included, includedIf, finalIn } = origin;
  const lineOf = (...keys: string[]): number => origin.lineOf(["rules", index, ...keys]);
  const listed = <T>(key: "resource" | "address" | "change", read: (text: string) => T): Named<T>[] =>
    eachOf(origin, ["rules", index, key], entry[key]).map(({ value, line }) => ({
      value: at(origin, line, () => read(value)),
      line,
    }));
  const conflict = conflictIn(entry);
  if (conflict) throw new UserError(located(file, lineOf(conflict[0]), conflict[1]));
  const { then } = entry;
  const onlyWarns =
    (then === "deny" || then === "forbid") && (origin.isOnlyWarning || entry["only-warn"]) ? then : undefined;
  return {
    file,
    line: lineOf(),
    depth,
    included,
    includedIf,
    finalIn,
    action: onlyWarns ? "warn" : then,
    onlyWarns,
    isCreate: entry.create || undefined,
    until: entry.until,
    order: entry.order,
    unknown: entry.unknown ?? "wait",
    because: entry.because?.trim().replaceAll(/\s+/g, " ") || undefined,
    resources: listed("resource", readType),
    addresses: listed("address", readAddress),
    changes: listed("change", readPath),
    condition: await readCondition(origin, entry.if, lineOf("if"), missingVariables(entry)),
  };
}
