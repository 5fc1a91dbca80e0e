// One rule file with all that it includes. find.ts says which files hold in a folder.
import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { UserError } from "../errors/user-error.js";
import { CONFIG_FILE } from "../layout/names.js";
import type { YamlPath } from "../yaml/document.js";
import { checkYaml, type Yaml } from "../yaml/read.js";
import { readText, type TextFile } from "../yaml/text.js";
import { INCLUDED_FILE, type IncludeEntry, PROJECT_FILE, type RuleFile } from "./file-format.js";
import { isFromPackage, isShipped, locateInclude, shippedPack } from "./locate.js";
import { at, located, type MissingVariables, type Origin, readCondition, readRule } from "./read-rule.js";
import { isObjectRule, type Rule } from "./rule.js";
import type { MaxDeletes, RuleSet } from "./rule-set.js";

export const MOST_FILES = 1000;
export const MOST_RULES = 10_000;

/** A rule set as it is being read. It reads on past a faulty rule, so that one run shows every error. */
export interface Loading extends RuleSet {
  readonly rules: Rule[];
  readonly maxDeletes: MaxDeletes[];
  readonly files: string[];
  readonly warnings: string[];
  readonly errors: string[];
  /** The real path of each file that has been read, includes too. */
  readonly read: Set<string>;
}

export const startLoading = (): Loading => ({
  rules: [],
  maxDeletes: [],
  files: [],
  warnings: [],
  errors: [],
  read: new Set(),
});

export function finishLoading({ rules, maxDeletes, files, warnings, errors }: Loading): RuleSet {
  if (errors.length > 0) throw new UserError([...new Set(errors)].join("\n"));
  return {
    rules,
    maxDeletes: maxDeletes.toSorted((a, b) => a.value - b.value),
    files,
    warnings: [...new Set(warnings)],
  };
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

/** Each entry in the long form, with its place in the file. */
function includesOf({ include = [] }: RuleFile): [IncludeEntry, YamlPath][] {
  const long = (entry: string | IncludeEntry): IncludeEntry => (typeof entry === "string" ? { file: entry } : entry);
  if (!Array.isArray(include)) return [[long(include), ["include"]]];
  return include.map((entry, index) => [long(entry), ["include", index]]);
}

const ONLY_WORKSPACE = "that of an include sees only `workspace`.";
const NOT_IN_INCLUDE: MissingVariables = {
  old: ONLY_WORKSPACE,
  new: ONLY_WORKSPACE,
  created: ONLY_WORKSPACE,
  existing: ONLY_WORKSPACE,
};

/**
 * Undefined for a file that has been read already on the same terms, since its rules could decide nothing the second
 * time. A pack that is included once with `only-warn` and once without is read twice.
 */
async function openInclude(
  source: Source,
  entry: IncludeEntry,
  place: YamlPath,
  seen: Set<string>,
): Promise<Source | undefined> {
  const [name, line] = [entry.file, source.lineOf([...place, "file"])];
  const path = at(source, line, () => {
    const found = isShipped(name) ? name : locateInclude(name, dirname(source.chain.at(-1) ?? "."));
    if (source.chain.includes(found)) throw new UserError(`\`${name}\` includes itself. Remove this entry.`);
    if (seen.size >= MOST_FILES) throw new UserError(`more than ${MOST_FILES} rule files are included.`);
    return found;
  });
  const condition = await readCondition(source, entry.if, source.lineOf([...place, "if"]), NOT_IN_INCLUDE);
  const includedIf = condition ? [...(source.includedIf ?? []), condition] : source.includedIf;
  const isOnlyWarning = source.isOnlyWarning || entry["only-warn"] === true;
  const terms = JSON.stringify([path, includedIf?.map(({ text }) => text), isOnlyWarning, source.finalIn]);
  if (seen.has(terms)) return undefined;
  seen.add(terms);

  const text = isShipped(name) ? undefined : readText(path);
  if (!text && !isShipped(name))
    throw new UserError(located(source.file, line, `cannot include \`${name}\`: it is gone.`));
  const yaml = text ? checkRuleFile(text, INCLUDED_FILE) : at(source, line, () => shippedPack(name));
  const { data, lineOf } = yaml;
  const file = yaml.file.name;
  if (data.inherited && basename(path) !== CONFIG_FILE) {
    const advice = `\`inherited\` does nothing in an included file. Put it in the ${CONFIG_FILE} that includes this one.`;
    throw new UserError(located(file, lineOf(["inherited"]), advice));
  }
  if (data.final && (includedIf || isOnlyWarning)) {
    const advice = `${file} is \`final\`, so it cannot be included under \`if\` or \`only-warn\`. Put the exception in that file.`;
    throw new UserError(located(source.file, line, advice));
  }
  const finalIn = data.final ? file : source.finalIn;
  const origin = { lineOf, file, depth: source.depth, included: true, includedIf, isOnlyWarning, finalIn };
  return { ...origin, data, chain: [...source.chain, path] };
}

export const hasPolicy = (data: RuleFile): boolean =>
  (data.rules ?? []).length > 0 || includesOf(data).length > 0 || data["max-deletes"] !== undefined;

function readSettings(source: Source, loading: Loading): void {
  const { data, file, lineOf, includedIf, finalIn, isOnlyWarning } = source;
  for (const key of ["inherited", "final", "max-deletes"] as const)
    if (key in data && data[key] === undefined)
      loading.errors.push(located(file, lineOf([key]), `\`${key}\` has no value. Give it one, or remove the line.`));
  const value = Number(data["max-deletes"]);
  if (value >= 0)
    loading.maxDeletes.push({ value, file, line: lineOf(["max-deletes"]), includedIf, finalIn, isOnlyWarning });
  if (data.final && data.inherited === false) {
    const advice = "a `final` file is always inherited, or a nearer file could hide it. Remove one of the two lines.";
    loading.errors.push(located(file, lineOf(["inherited"]), advice));
  }
  // A file that only lists providers is not a rule file.
  if (!hasPolicy(data) && (!data.providers || "rules" in data) && !isFromPackage(file))
    loading.warnings.push(`${file} is empty of rules, so it guards nothing.`);
}

/** An `allow` holds through its last day, in UTC. */
function addRule(loading: Loading, rule: Rule): void {
  const { file, line, until } = rule;
  if (until === undefined || new Date().toISOString().slice(0, 10) <= until) loading.rules.push(rule);
  else
    loading.warnings.push(
      located(file, line, `this \`allow\` expired after ${until}, and no longer holds. Remove it.`),
    );
}

/** A file's own rules come before those that it includes, so that it can overrule them. */
async function collect(source: Source, loading: Loading, seen: Set<string>): Promise<void> {
  const noteError = (error: unknown): void => {
    if (!(error instanceof UserError)) throw error;
    loading.errors.push(error.message);
  };
  const { rules = [] } = source.data;
  if (loading.rules.length + rules.length > MOST_RULES) throw tooMany(source.file);
  loading.read.add(source.chain.at(-1) ?? "");
  readSettings(source, loading);
  for (const [index, entry] of rules.entries())
    await readRule(source, entry, index).then((rule) => addRule(loading, rule), noteError);
  for (const [entry, place] of includesOf(source.data)) {
    try {
      const included = await openInclude(source, entry, place, seen);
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
  const origin = { lineOf, file: file.name, depth, included: false, isOnlyWarning: false };
  const source = { ...origin, data, finalIn: data.final ? file.name : undefined, chain: [realpathSync(path)] };
  await collect(source, loading, new Set());
}

/**
 * The path of a file if it is `final`, or else those of the final files that it includes, at any depth. What cannot be
 * opened is passed over, since this is asked of files that do not hold themselves.
 */
export function finalFilesFrom(name: string, folder = ".", seen = new Set<string>()): string[] {
  try {
    const path = isShipped(name) ? undefined : locateInclude(name, folder);
    if (path === undefined || seen.has(path) || seen.size >= MOST_FILES) return [];
    seen.add(path);
    const { data } = openRuleFile(path);
    return data.final ? [path] : includesOf(data).flatMap(([{ file }]) => finalFilesFrom(file, dirname(path), seen));
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** One file and its includes, as for `check --rules`. It inherits nothing. */
export async function readRuleSet(path: string): Promise<RuleSet> {
  const loading = startLoading();
  await addRuleFile(loading, path, openRuleFile(path), 0);
  return finishLoading(loading);
}

/** Whether some rule can be enforced only on a whole plan. */
export const needsGate = ({ rules, maxDeletes }: RuleSet): boolean =>
  maxDeletes.length > 0 || rules.some((rule) => isObjectRule(rule) || rule.isCreate || rule.addresses.length > 0);
