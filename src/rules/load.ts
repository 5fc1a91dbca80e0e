// One rule file with all that it includes. find.ts says which files hold in a folder.
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { UserError } from "../errors/user-error.js";
import { CONFIG_FILE } from "../layout/names.js";
import { checkYaml, type Yaml } from "../yaml/read.js";
import { readText, type TextFile } from "../yaml/text.js";
import { INCLUDED_FILE, PROJECT_FILE, type RuleFile } from "./file-format.js";
import { isFromPackage, isShipped, locateInclude, shippedPack } from "./locate.js";
import { at, eachOf, located, type Origin, readRule } from "./read-rule.js";
import { isObjectRule, type Named, type Rule } from "./rule.js";
import type { MaxDeletes, RuleSet } from "./rule-set.js";

export const MOST_FILES = 1000;
export const MOST_RULES = 10_000;

/** A rule set as it is being read. It reads on past a faulty rule, so that one run shows every error. */
export interface Loading extends RuleSet {
  readonly rules: Rule[];
  maxDeletes: MaxDeletes | undefined;
  readonly files: string[];
  readonly warnings: string[];
  readonly errors: string[];
  /** The real path of each file that has been read, includes too. */
  readonly read: Set<string>;
}

export const startLoading = (): Loading => ({
  rules: [],
  maxDeletes: undefined,
  files: [],
  warnings: [],
  errors: [],
  read: new Set(),
});

export function finishLoading({ rules, maxDeletes, files, warnings, errors }: Loading): RuleSet {
  if (errors.length > 0) throw new UserError([...new Set(errors)].join("\n"));
  return { rules, maxDeletes, files, warnings: [...new Set(warnings)] };
}

const tooMany = (file: string): UserError => new UserError(`${file}: there are more than ${MOST_RULES} rules in all.`);

/** A file that plainly has far too many rules is refused without being parsed. */
function checkRuleFile(file: TextFile, schema: typeof INCLUDED_FILE | typeof PROJECT_FILE): Yaml<RuleFile> {
  const actions = file.text.replaceAll(/#.*/g, "").match(/\bthen["']?:/g) ?? [];
  if (actions.length > 2 * MOST_RULES) throw tooMany(file.name);
  return checkYaml(file, schema);
}

interface Source extends Origin {
  readonly data: RuleFile;
  /** The real paths of the files that led here, and last its own. */
  readonly chain: readonly string[];
}

/** Undefined for a file that has been read already: its rules could decide nothing the second time. */
function openInclude(source: Source, { value, line }: Named<string>, seen: Set<string>): Source | undefined {
  const path = at(source, line, () => {
    const found = isShipped(value) ? value : locateInclude(value, dirname(source.chain.at(-1) ?? "."));
    if (source.chain.includes(found)) throw new UserError(`\`${value}\` includes itself. Remove this entry.`);
    if (seen.size >= MOST_FILES) throw new UserError(`more than ${MOST_FILES} rule files are included.`);
    return found;
  });
  if (seen.has(path)) return undefined;
  seen.add(path);
  const text = isShipped(value) ? at(source, line, () => shippedPack(value)) : readText(path);
  if (!text) throw new UserError(located(source.file, line, `cannot include \`${value}\`: it is gone.`));
  const { data, lineOf } = checkRuleFile(text, INCLUDED_FILE);
  const file = text.name;
  if (data.inherited && basename(path) !== CONFIG_FILE) {
    const advice = `\`inherited\` does nothing in an included file. Put it in the ${CONFIG_FILE} that includes this one.`;
    throw new UserError(located(file, lineOf(["inherited"]), advice));
  }
  return { data, lineOf, file, depth: source.depth, included: true, chain: [...source.chain, path] };
}

export const hasPolicy = ({ rules = [], include = [], ...data }: RuleFile): boolean =>
  rules.length > 0 || include.length > 0 || data["max-deletes"] !== undefined;

function readSettings({ data, file, lineOf }: Source, loading: Loading): void {
  for (const key of ["inherited", "max-deletes"] as const)
    if (key in data && data[key] === undefined)
      loading.errors.push(located(file, lineOf([key]), `\`${key}\` has no value. Give it one, or remove the line.`));
  const value = Number(data["max-deletes"]);
  if (value < (loading.maxDeletes?.value ?? Number.POSITIVE_INFINITY))
    loading.maxDeletes = { value, file, line: lineOf(["max-deletes"]) };
  // A file that only lists providers is not a rule file.
  if (!hasPolicy(data) && (!data.providers || "rules" in data) && !isFromPackage(file))
    loading.warnings.push(`${file} is empty of rules, so it guards nothing.`);
}

/** A file's own rules come before those that it includes, so that it can overrule them. */
async function collect(source: Source, loading: Loading, seen: Set<string>): Promise<void> {
  const noteError = (error: unknown): void => {
    if (!(error instanceof UserError)) throw error;
    loading.errors.push(error.message);
  };
  const { rules = [], include } = source.data;
  if (loading.rules.length + rules.length > MOST_RULES) throw tooMany(source.file);
  loading.read.add(source.chain.at(-1) ?? "");
  readSettings(source, loading);
  for (const [index, entry] of rules.entries())
    await readRule(source, entry, index).then((rule) => loading.rules.push(rule), noteError);
  for (const entry of eachOf(source, ["include"], include)) {
    try {
      const included = openInclude(source, entry, seen);
      if (included) await collect(included, loading, seen);
    } catch (error) {
      noteError(error);
    }
  }
}

export function openRuleFile(path: string): Yaml<RuleFile> {
  const file = readText(path);
  if (file) return checkRuleFile(file, PROJECT_FILE);
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  throw new UserError(isLink ? `${path} is a link to a file that is not there.` : `there is no file \`${path}\`.`);
}

export async function addRuleFile(loading: Loading, path: string, yaml: Yaml<RuleFile>, depth: number): Promise<void> {
  const { data, lineOf, file } = yaml;
  loading.files.push(path);
  const source = { data, lineOf, file: file.name, depth, included: false, chain: [realpathSync(path)] };
  await collect(source, loading, new Set());
}

/** One file and its includes, as for `check --rules`. It inherits nothing. */
export async function readRuleSet(path: string): Promise<RuleSet> {
  const loading = startLoading();
  await addRuleFile(loading, path, openRuleFile(path), 0);
  return finishLoading(loading);
}

/** Whether some rule can be enforced only on a whole plan. */
export const needsGate = ({ rules, maxDeletes }: RuleSet): boolean =>
  maxDeletes !== undefined || rules.some((rule) => isObjectRule(rule) || rule.addresses.length > 0);
