// `spandrel rules check`: the rules of one folder, or of every folder below a repository's root.

import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { foldersDownFrom } from "../../files/tree.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { findProjectDir } from "../../project/files/project.js";
import { loadFolder } from "../../rules/find.js";
import { checkRules } from "../../rules/lint/check.js";
import type { Known } from "../../rules/lint/known.js";
import { runDiagnostics } from "../../rules/lint/run.js";
import { addRuleFile, type Loading, openRuleFile, startLoading } from "../../rules/load.js";
import { isLikeRuleFile, isWellNamed, misnamed } from "../../rules/misnamed.js";
import type { Rule } from "../../rules/rule.js";
import { shownPath } from "../../yaml/text.js";
import { type BridgedSchema, knownIn } from "./known.js";
import { unguardedFrom } from "./root-modules.js";
import { unmatchedInAll } from "./shared-addresses.js";
import { type Stack, stacksAmong, stacksIn } from "./stacks.js";

export type CheckEvent =
  | { readonly kind: "problem" | "note"; readonly message: string }
  /** `idle` are those of `rules` that match no resource type that is known. */
  | { readonly kind: "checked"; readonly rules: readonly Rule[]; readonly idle: readonly Rule[] };

const events = (kind: "problem" | "note", messages: readonly string[]): CheckEvent[] =>
  messages.map((message) => ({ kind, message }));

const loadEvents = ({ errors, warnings }: Loading): CheckEvent[] => [
  ...events("problem", errors),
  ...events("note", warnings),
];

function checkEvents(rules: readonly Rule[], known: readonly Known[]): CheckEvent[] {
  const { findings, idle } = checkRules(rules, known);
  return [
    ...events(
      "problem",
      findings.map(({ message }) => message),
    ),
    { kind: "checked", rules, idle },
  ];
}

const noRules = (dir: string): UserError =>
  new UserError(`there is no ${CONFIG_FILE} in ${dir}, so there are no rules to check.`);

async function* checkStack(stack: Stack, schemaOf: BridgedSchema): AsyncGenerator<CheckEvent> {
  const loading = await loadFolder(stack.dir, stack);
  // These come first, since fetching a provider may fail.
  yield* loadEvents(loading);
  if (loading.files.length === 0) throw noRules(stack.dir);
  yield* checkEvents(loading.rules, await knownIn(stack, loading.rules, schemaOf));
}

/** What each run would refuse or warn of. Then each file, against the providers of all the stacks that it serves. */
async function* checkTree(
  stacks: readonly Stack[],
  files: string[],
  schemaOf: BridgedSchema,
): AsyncGenerator<CheckEvent> {
  const served = new Map<string, (Known[] | UserError)[]>(files.filter(isWellNamed).map((path) => [path, []]));
  const read = new Set<string>();
  const heirs = new Map<string, Stack[]>();
  const inherited = new Set<string>();
  for (const stack of stacks) {
    const loading = await loadFolder(stack.dir, stack);
    yield* loadEvents(loading);
    const known = await knownIn(stack, loading.rules, schemaOf).catch((error: unknown) => {
      if (error instanceof UserError) return error;
      throw error;
    });
    for (const path of loading.read) read.add(path);
    for (const path of loading.files) served.set(path, [...(served.get(path) ?? []), known]);
    for (const path of loading.files) heirs.set(path, [...(heirs.get(path) ?? []), stack]);
    for (const { file, depth } of loading.rules) if (depth > 0) inherited.add(file);
    if (known instanceof UserError) yield { kind: "note", message: `Not checked: ${known.message}` };
    const { error, warning } = runDiagnostics(loading.rules, known instanceof UserError ? [stack] : known);
    yield* events("problem", [...error, ...warning]);
  }
  const results = [...served.values()].flat();
  if (results.length > 0 && results.every((each) => each instanceof UserError))
    throw new UserError("no folder below this one has its providers installed, so there is nothing to check against.");

  for (const path of files)
    if (!isWellNamed(path) && !read.has(path)) yield { kind: "problem", message: misnamed(path).message };
  for (const [path, each] of served) {
    const loading = startLoading();
    await addRuleFile(loading, path, openRuleFile(path), 0);
    yield* loadEvents(loading);
    if (each.length === 0 && !read.has(path))
      yield { kind: "note", message: `${shownPath(path)} applies to no root module or Pulumi project here.` };
    const known = each.flatMap((one) => (one instanceof UserError ? [] : one));
    // A type that is not known may belong to a stack that could not be looked at, or that is outside this folder.
    const isWhole = files.includes(path) && each.length > 0 && !each.some((one) => one instanceof UserError);
    yield* checkEvents(isWhole ? loading.rules : loading.rules.map((rule) => ({ ...rule, included: true })), known);
    const shared = files.includes(path) ? loading.rules.filter(({ file }) => inherited.has(file)) : [];
    if (each.length > 0) yield* await unmatchedInAll(shared, heirs.get(path) ?? []);
  }
}

async function* checkRulesFrom(start: string, schemaOf: BridgedSchema): AsyncGenerator<CheckEvent> {
  const [here] = stacksIn(start);
  const isLeaf = here !== undefined && (here.engine === "pulumi" || here.isInitialised);
  const own = join(start, CONFIG_FILE);
  const servesBelow =
    !isLeaf || ((await loadFolder(start, here)).files.includes(own) && openRuleFile(own).data.inherited);
  const folders = servesBelow ? foldersDownFrom(start) : new Map<string, string[]>();
  const stacks = stacksAmong([...folders.keys()]);
  if (stacks.some(({ dir }) => dir !== here?.dir)) {
    const files = [...folders].flatMap(([dir, names]) => names.filter(isLikeRuleFile).map((name) => join(dir, name)));
    if (files.length === 0 && (await loadFolder(start, { engine: "terraform" })).files.length === 0)
      throw noRules(start);
    return yield* checkTree(stacks, files, schemaOf);
  }
  const dir = findProjectDir(start) ?? start;
  yield* checkStack(here ?? stacksIn(dir)[0] ?? { dir, engine: "terraform", isInitialised: true }, schemaOf);
}

export async function* checkFolder(start: string, schemaOf: BridgedSchema): AsyncGenerator<CheckEvent> {
  yield* checkRulesFrom(start, schemaOf);
  yield* events("note", await unguardedFrom(start));
}
