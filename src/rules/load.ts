import { existsSync, lstatSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../errors/user-error.js";
import { parsePattern } from "../values/path.js";
import type { YamlPath } from "../yaml/document.js";
import { readYaml, type Yaml } from "../yaml/read.js";
import { INCLUDED_FILE, PROJECT_FILE, type RuleEntry, type RuleFile } from "./file-format.js";
import { isShipped, locateInclude } from "./locate.js";
import type { Condition, Named, Rule } from "./rule.js";

export const MOST_FILES = 1000;
export const MOST_RULES = 10_000;

/** Something wrong with a rule or a file. `message` starts with the file and line. */
export interface Finding {
  readonly message: string;
}

export const findingAt = (file: string, line: number, text: string): Finding => ({
  message: `${file}:${line}: ${text}`,
});

/** The rules that could be read, and what is wrong with the others. */
export interface ReadRules {
  readonly rules: Rule[];
  readonly findings: Finding[];
}

interface Source {
  readonly yaml: Yaml<RuleFile>;
  readonly name: string;
  /** The real paths of the files that led here, and last its own. */
  readonly chain: readonly string[];
}

function eachOf({ yaml }: Source, path: YamlPath, entry: string | string[]): Named<string>[] {
  if (typeof entry === "string") return [{ value: entry, line: yaml.lineOf(path) }];
  return entry.map((value, index) => ({ value, line: yaml.lineOf([...path, index]) }));
}

/** Runs `read`, and says where the fault is if it finds one. */
function at<T>(source: Source, line: number, lead: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(findingAt(source.name, line, lead + error.message).message);
  }
}

async function readCondition(source: Source, text: string, line: number): Promise<Condition> {
  const { compileCondition } = await import("./cel/condition.js");
  return at(source, line, "the condition ", () => compileCondition(text.trim(), line));
}

async function readRule(source: Source, entry: RuleEntry, index: number): Promise<Rule> {
  const lineOf = (...keys: string[]): number => source.yaml.lineOf(["rules", index, ...keys]);
  if (entry.order !== undefined && entry.then !== "replace")
    throw new UserError(findingAt(source.name, lineOf("order"), "`order` goes only with `then: replace`.").message);
  return {
    file: source.name,
    line: lineOf(),
    action: entry.then,
    order: entry.order,
    because: entry.because?.trim().replaceAll(/\s+/g, " ") || undefined,
    addresses: [],
    unknown: "wait",
    depth: 0,
    included: source.chain.length > 1,
    resources: eachOf(source, ["rules", index, "resource"], entry.resource),
    changes: eachOf(source, ["rules", index, "change"], entry.change).map(({ value, line }) => ({
      value: at(source, line, "", () => parsePattern(value)),
      line,
    })),
    condition: entry.if === undefined ? undefined : await readCondition(source, String(entry.if), lineOf("if")),
  };
}

/** Undefined for a file that has been read already: its rules could decide nothing the second time. */
function openInclude(source: Source, { value, line }: Named<string>, seen: Set<string>): Source | undefined {
  const path = at(source, line, "", () => {
    const found = locateInclude(value, dirname(source.chain.at(-1) ?? "."));
    if (source.chain.includes(found)) throw new UserError(`\`${value}\` includes itself. Remove this entry.`);
    if (seen.size >= MOST_FILES) throw new UserError(`more than ${MOST_FILES} rule files are included.`);
    return found;
  });
  if (seen.has(path)) return undefined;
  seen.add(path);
  const yaml = readYaml(path, INCLUDED_FILE);
  if (!yaml) throw new UserError(findingAt(source.name, line, `cannot include \`${value}\`: it is gone.`).message);
  return { yaml, name: isShipped(value) ? value : yaml.file.name, chain: [...source.chain, path] };
}

async function noting(read: ReadRules, work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    read.findings.push({ message: error.message });
  }
}

/** A file's own rules come before those that it includes, so that it can overrule them. */
async function collect(source: Source, read: ReadRules, seen: Set<string>): Promise<void> {
  const { rules = [], include = [] } = source.yaml.data;
  if (read.rules.length + rules.length > MOST_RULES)
    throw new UserError(`${source.name}: there are more than ${MOST_RULES} rules in all.`);
  for (const [index, entry] of rules.entries())
    await noting(read, async () => read.rules.push(await readRule(source, entry, index)));
  for (const entry of eachOf(source, ["include"], include)) {
    await noting(read, async () => {
      const included = openInclude(source, entry, seen);
      if (included) await collect(included, read, seen);
    });
  }
}

/** Reads on past a faulty rule, for `rules check`. A run uses `loadRules`. */
export async function readRules(path: string): Promise<ReadRules> {
  const read: ReadRules = { rules: [], findings: [] };
  if (!existsSync(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())
    throw new UserError(`${path} is a link to a file that is not there.`);
  const yaml = readYaml(path, PROJECT_FILE);
  if (yaml) await collect({ yaml, name: yaml.file.name, chain: [realpathSync(path)] }, read, new Set());
  return read;
}

/** The rules of a `spandrel.yaml`, in the order in which they are tried; none if there is no such file. */
export async function loadRules(path: string): Promise<readonly Rule[]> {
  const { rules, findings } = await readRules(path);
  if (findings.length > 0) throw new UserError(findings.map(({ message }) => message).join("\n"));
  return rules;
}
