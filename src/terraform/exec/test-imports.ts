// `test` ends by destroying all that its runs have in their state. An `import` block, even one that is left over from
// long ago, puts the real object there.
import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { fileAt, filesOnDisk, moduleDirs, readBy, settingsIn } from "../../hcl/modules.js";
import type { Setting } from "../../hcl/syntax.js";
import { cite } from "../../lifecycle/reason.js";
import { Scope } from "../../policy/scope.js";
import type { Rule } from "../../rules/rule.js";
import { shellLine } from "../../text/shell.js";
import { UNKNOWN } from "../../values/value.js";
import { withoutKeys } from "../plan/configuration.js";
import { type CommandLine, isInquiry, wordsOf } from "./command-line.js";
import type { EngineRun } from "./engine-run.js";
import { dataDir } from "./installed.js";
import { configurationOf, isMockedIn } from "./test-mocks.js";

interface Import {
  /** The module that a `run` block takes for its root: empty, or a key such as `test.tests.main.setup`. */
  readonly root: string;
  readonly file: string;
  /** Without keys, since these may be computed. */
  readonly address: string;
  readonly type: string;
}

function importsIn(run: EngineRun): Import[] {
  const files = filesOnDisk(run.dir, dataDir(run));
  return [...moduleDirs(run.dir, dataDir(run)).keys()].flatMap((key) => {
    const [root, calls] = key.startsWith("test.") ? [key, []] : ["", key.split(".").filter(Boolean)];
    return readBy(run.engine, files(key)).flatMap((file) =>
      settingsIn([file], /\bimport\b/).flatMap(({ path, value, reference = value }) => {
        if (path.join() !== "import,to" || reference === undefined) return [];
        const address = [...calls.map((call) => `module.${call}`), reference.replace(/^\$\{|\}$|\[.*?\]/g, "")].join(
          ".",
        );
        return { root, file: basename(file.name), address, type: address.split(".").at(-2) ?? "" };
      }),
    );
  });
}

/** The values of one option, given as `-name=value` or as `-name value`. */
const valuesOf = (words: readonly string[], name: string): string[] =>
  words.flatMap((word, at) => {
    const match = new RegExp(`^--?${name}(?:=(.*))?$`, "s").exec(word);
    return match ? (match[1] ?? words[at + 1] ?? []) : [];
  });

/** The settings of each test file that the command runs. */
function testsOf({ dir }: EngineRun, words: readonly string[]): Setting[][] {
  const folders = [dir, resolve(dir, valuesOf(words, "test-directory").at(-1) ?? "tests")].filter((each) =>
    existsSync(each),
  );
  const chosen = valuesOf(words, "filter").map((path) => resolve(dir, path));
  return folders
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)))
    .filter((path) => /\.(tf|tofu)test\.(hcl|json)$/.test(path) && (chosen.length === 0 || chosen.includes(path)))
    .map((path) => settingsIn([fileAt(path)]));
}

/** Whether a test file has a `run` that applies the import's module, through a real provider. */
function isAppliedBy(run: EngineRun, test: readonly Setting[], { root, address }: Import): boolean {
  const files = filesOnDisk(run.dir, dataDir(run));
  const configuration = configurationOf(address, (calls) =>
    settingsIn(readBy(run.engine, files([root, ...calls].filter(Boolean).join("."))), /provider/),
  );
  const at = (...path: string[]): Setting[] => test.filter((setting) => setting.path.join() === path.join());
  const names = new Set(test.flatMap(({ path: [block, name] }) => (block === "run" && name) || []));
  return [...names].some(
    (name) =>
      // OpenTofu takes two runs of one name.
      at("run", name, "command").filter(({ value }) => value === "plan").length < at("run", name).length &&
      (at("run", name, "module").length > 0 ? root.split(".").includes(name) : root === "") &&
      !isMockedIn(test, name, configuration),
  );
}

/** The object's values are not known before it is imported, so a rule with a condition counts unless that cannot hold. */
function guardOver({ ruleSet, stage }: EngineRun, { address, type }: Import): Rule | undefined {
  const rules = ruleSet.rules
    .filter(({ isCreate }) => !isCreate)
    // A guard on one instance counts for the whole block, and an exemption does not.
    .map((rule) =>
      rule.action === "allow"
        ? rule
        : { ...rule, addresses: rule.addresses.map((each) => ({ ...each, value: withoutKeys(each.value) })) },
    );
  // In a test the workspace is not the one that the object belongs to, so none is given.
  const change = { type, address, old: UNKNOWN, new: UNKNOWN, changed: [], forcing: [] };
  const scope = new Scope({ rules, ...stage.options }, { ...change, action: "delete", stage: "check" });
  return scope.rules.find(
    (rule) =>
      ["deny", "forbid", "forget"].includes(rule.action) &&
      scope.holds(rule).kind !== "false" &&
      scope.lift(rule, [])?.kind !== "lifted",
  );
}

export function refuseGuardedImports(run: EngineRun, line: CommandLine): void {
  const guarded = importsIn(run).flatMap((found) => {
    const rule = guardOver(run, found);
    return rule ? { ...found, rule } : [];
  });
  const words = guarded.length > 0 ? wordsOf(line, run.env) : [];
  const tests = guarded.length > 0 && !words.some(isInquiry) ? testsOf(run, words) : [];
  const found = guarded.find((each) => tests.some((test) => isAppliedBy(run, test, each)));
  if (!found) return;
  const { file, address, rule } = found;
  const isLiftable = rule.action !== "forget" && rule.finalIn === undefined;
  throw new UserError(
    `${file} imports ${address}, so a test would take the real object into its state, and destroy it at the end. ` +
      `${cite(rule).replace(/^t/, "T")} (${rule.action}) guards it. Nothing was run.\n  Remove the \`import\` block if it has done its work.` +
      (isLiftable ? ` If the object is the test's own, give \`${shellLine(["--allow", address])}\`.` : ""),
  );
}
