import { dirname, join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { foldersDownFrom } from "../../files/tree.js";
import { CONFIG_FILE, sdkFolder } from "../../layout/names.js";
import { withPlugin } from "../../layout/pulumi-file.js";
import { membersOf } from "../../layout/workspace.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { type Change, isPending } from "../../project/files/changes.js";
import { bridgedIn } from "../../project/files/config.js";
import { parametersOf } from "../../project/files/packages.js";
import { findProjectDir, openProject, openPulumiProject, type Project } from "../../project/files/project.js";
import { pulumiHome, registration } from "../../project/install/base-plugin.js";
import { checkConfigExists, keptInLock, keptNote, leftOver, pluginEntry } from "../../project/install/install.js";
import { loadInstalled } from "../../project/install/installed.js";
import { installedPackage, nameClash } from "../../project/install/name-clash.js";
import { pluginLaunchers } from "../../project/install/stub.js";
import { sdkChanges } from "../../project/sdk/folder.js";
import { type Sdk, sdkFor } from "../../project/sdk/sdks.js";
import { wrappedNames } from "../../project/wrap/entries.js";
import { projectPackage } from "../../projection/package.js";
import { loadFolder } from "../../rules/find.js";
import { runDiagnostics } from "../../rules/lint/run.js";
import { ruleFilesIn } from "../../rules/misnamed.js";
import { shownPath } from "../../yaml/text.js";
import { knownIn } from "./known.js";
import { rootModulesFrom, unguardedFrom } from "./root-modules.js";
import { examineShims } from "./shims.js";
import { type Stack, stacksAmong, stacksIn } from "./stacks.js";
import {
  type Diagnostic,
  examineCache,
  examineMirror,
  examinePulumi,
  examineTerraform,
  ok,
  problem,
  warning,
} from "./tools.js";
import { examineWrapper } from "./wrap.js";

const REINSTALL = "Run `spandrel install`.";

/** A refusal is one more diagnostic, and the other checks go on. */
async function* guarded(checks: AsyncIterable<Diagnostic>): AsyncGenerator<Diagnostic> {
  try {
    yield* checks;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    yield problem(error.message);
  }
}

/** The SDK may be a dependency of a stack, or only of a library that the stacks share. */
const packagesBelow = (dir: string): string[] =>
  [...foldersDownFrom(dir)].flatMap(([folder, names]) => (names.includes("package.json") ? folder : []));

/** A package manager may have installed a copy, which stays as it was when the SDK is written again. */
function examineLink({ dir, members }: Project, name: string, { files, nextSteps }: Sdk): Diagnostic[] {
  const folders = members.length > 0 ? packagesBelow(dir) : [dir];
  const found = new Set(folders.flatMap((folder) => installedPackage(folder, name) ?? []).map(dirname));
  const link = nextSteps.length === 1 ? `Run \`${nextSteps[0]}\`.` : nextSteps.join("\n");
  if (found.size === 0) return [warning(`@pulumi/${name} is not in node_modules. ${link}`)];
  const isStale = (copy: string): boolean =>
    [...files].some(([path, content]) => isPending(copy, { kind: "write", path, content }));
  return [...found]
    .filter(isStale)
    .map((copy) =>
      problem(`${shownPath(copy)} is not the SDK in ${sdkFolder(name)}, and does not match its plugin. ${link}`),
    );
}

async function* examineProvider(project: Project, name: string): AsyncGenerator<Diagnostic> {
  const { dir, pulumi, members } = project;
  const clash = nameClash(project, name);
  if (clash !== undefined) yield problem(clash);
  const installed = await loadInstalled(dir, name);
  if (parametersOf(pulumi, name) !== undefined) {
    yield ok(`${name} ${installed.version} matches the lock, and its SDK is Pulumi's to write`);
    if (registration().some((change) => isPending(pulumiHome(), change))) {
      yield problem("Pulumi does not know this Spandrel as a plugin. Run `spandrel register`.");
    }
    return;
  }
  const sdk = await sdkFor(project, projectPackage({ ...installed, schema: await loadSchema(installed.binary) }));
  yield ok(`${name} ${installed.version} matches the lock`);

  const pending = (changes: readonly Change[]): boolean => changes.some((change) => isPending(dir, change));
  for (const { folder, pulumi: file } of members.length > 0 ? members : [{ folder: ".", pulumi }]) {
    if (withPlugin(file, pluginEntry(name, folder)) !== file)
      yield problem(`${file.name} does not list ${name} under plugins.providers. ${REINSTALL}`);
  }
  if (pending(pluginLaunchers(dir, name))) {
    yield problem(`the launcher of ${name} is missing, damaged, or for another Node.js or Spandrel. ${REINSTALL}`);
  }
  if (pending(sdkChanges(dir, name, sdk.files))) {
    yield problem(`${sdkFolder(name)} is missing, edited or out of date. ${REINSTALL}`);
  } else if (project.runtime === "nodejs" && clash === undefined) {
    yield* examineLink(project, name, sdk);
  }
}

const installedSchema = async ({ dir }: Project, name: string) => loadSchema((await loadInstalled(dir, name)).binary);

/** What a run would refuse or warn of, as far as the providers that are installed can tell. */
async function* examineRules(stack: Stack): AsyncGenerator<Diagnostic> {
  const { rules, files, errors, warnings } = await loadFolder(stack.dir, stack);
  if (stack.engine === "terraform" && files.length === 0)
    throw new UserError(`there is no ${CONFIG_FILE} in ${stack.dir} or above it, and so no rule.`);
  if (stack.engine === "terraform") yield ok(`rules from ${files.map(shownPath).join(" and ")}`);
  const known = await knownIn(stack, rules, installedSchema).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return [{ engine: stack.engine, bridged: stack.engine === "pulumi" ? bridgedIn(stack.dir) : [] }];
  });
  const found = runDiagnostics(rules, known);
  yield* [...errors, ...found.error].map(problem);
  yield* [...warnings, ...found.warning].map(warning);
  if (rules.length > 0 && errors.length + found.error.length === 0)
    yield ok("the rules can be read; `spandrel rules check` checks them against the schemas");
}

async function* examineProject(start: string): AsyncGenerator<Diagnostic> {
  const [stack] = [start, findProjectDir(start) ?? start].flatMap(stacksIn);
  // A repository's root has only the policy of the folders below it.
  const isRoot = !stack && ruleFilesIn(start).length > 0 && membersOf(start).length === 0;
  // Or it has none, and each stack has its own.
  const below = stack || findProjectDir(start) || ruleFilesIn(start).length > 0 ? [] : rootModulesFrom(start);
  for (const { dir } of below) yield* guarded(examineRules({ dir, engine: "terraform", isInitialised: false }));
  if (below.length > 0) return;
  if (stack?.engine === "terraform" || (isRoot && stacksAmong([...foldersDownFrom(start).keys()]).length > 0)) {
    if (stack) yield examineTerraform();
    return yield* examineRules(stack ?? { dir: start, engine: "terraform", isInitialised: false });
  }
  yield examinePulumi();
  const project = openProject(start);
  const { dir, config, members } = project;
  checkConfigExists(project);
  yield ok(
    members.length > 0 ? `workspace ${dir}, for ${members.map(({ folder }) => folder).join(", ")}` : `project ${dir}`,
  );
  for (const name of config.providers.keys()) yield* guarded(examineProvider(project, name));
  for (const name of leftOver(project, config))
    yield problem(`${name} is not in ${CONFIG_FILE}, but its lock entry or plugin is still there. ${REINSTALL}`);
  yield* keptInLock(project, config).map(keptNote).map(warning);
  const served = members.map(({ folder }) => openPulumiProject(join(dir, folder)));
  for (const each of served.length > 0 ? served : [project]) {
    for (const name of wrappedNames(each.pulumi)) yield* guarded(examineWrapper(each, name));
    yield* guarded(examineRules({ dir: each.dir, engine: "pulumi", isInitialised: false }));
  }
}

async function* examineGuards(start: string): AsyncGenerator<Diagnostic> {
  yield* (await unguardedFrom(start)).map(warning);
}

/** Checks a project's set-up without changing it. */
export async function* examine(start: string): AsyncGenerator<Diagnostic> {
  yield ok(`Node.js ${process.versions.node}`);
  yield examineCache();
  yield* examineMirror();
  yield* await examineShims(process.env);
  yield* guarded(examineProject(start));
  yield* guarded(examineGuards(start));
}
