import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { projectPackage } from "../../projection/package.js";
import { loadFolder } from "../../rules/find.js";
import { type Change, isPending } from "../files/changes.js";
import { readConfig } from "../files/config.js";
import { CONFIG_FILE, PULUMI_FILES, pluginFolder, sdkFolder } from "../files/layout.js";
import { parametersOf } from "../files/packages.js";
import { findProjectDir, openProject, type Project } from "../files/project.js";
import { withPlugin } from "../files/pulumi-file.js";
import { pulumiHome, registration } from "../install/base-plugin.js";
import { checkConfigExists, leftOver, pluginLaunchers } from "../install/install.js";
import { loadInstalled } from "../install/installed.js";
import { sdkChanges } from "../sdk/folder.js";
import { sdkFor } from "../sdk/sdks.js";
import { wrappedNames } from "../wrap/entries.js";
import {
  examineCache,
  examineMirror,
  examinePulumi,
  examineTerraform,
  type Finding,
  ok,
  problem,
  warning,
} from "./tools.js";
import { examineWrapper } from "./wrap.js";

const REINSTALL = "Run `spandrel install`.";

/** A refusal is one more finding, and the other checks go on. */
async function* guarded(checks: AsyncIterable<Finding>): AsyncGenerator<Finding> {
  try {
    yield* checks;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    yield problem(error.message);
  }
}

function isLinked(dir: string, name: string): boolean {
  const found = existsSync(join(dir, "node_modules", "@pulumi", name));
  return found || (dir !== join(dir, "..") && isLinked(join(dir, ".."), name));
}

async function* examineProvider(project: Project, name: string): AsyncGenerator<Finding> {
  const { dir, pulumi } = project;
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
  if (withPlugin(pulumi, { name, folder: pluginFolder(name) }) !== pulumi) {
    yield problem(`${pulumi.name} does not list ${name} under plugins.providers. ${REINSTALL}`);
  }
  if (pending(pluginLaunchers(dir, name))) {
    yield problem(`the launcher of ${name} is missing, damaged, or for another Node.js or Spandrel. ${REINSTALL}`);
  }
  if (pending(sdkChanges(dir, name, sdk.files))) {
    yield problem(`${sdkFolder(name)} is missing, edited or out of date. ${REINSTALL}`);
  } else if (project.runtime === "nodejs" && !isLinked(dir, name)) {
    yield warning(`@pulumi/${name} is not in node_modules. Run \`${sdk.nextSteps.join(" && ")}\`.`);
  }
}

/** A rule that cannot be read stops every run. Whether the others fit the schemas may take a download to tell. */
async function* examineRules(dir: string): AsyncGenerator<Finding> {
  const { rules, errors } = await loadFolder(dir, { engine: "pulumi" });
  for (const message of errors) yield problem(message);
  if (rules.length > 0 && errors.length === 0)
    yield ok("the rules can be read; `spandrel rules check` checks them against the schemas");
}

function isTerraformFolder(dir: string): boolean {
  const names = readdirSync(dir);
  return names.some((name) => /\.(tf|tofu)(\.json)?$/.test(name)) && !names.some((name) => /^Pulumi\./.test(name));
}

async function* examineTerraformFolder(dir: string): AsyncGenerator<Finding> {
  yield examineTerraform();
  if (!existsSync(join(dir, CONFIG_FILE))) throw new UserError(`there is no ${CONFIG_FILE} in ${dir}, and so no rule.`);
  yield ok(`${readConfig(dir).file.name}, beside a Terraform configuration`);
  yield* examineRules(dir);
}

async function* examineProject(start: string): AsyncGenerator<Finding> {
  const dir = findProjectDir(start) ?? start;
  // One file may serve the root modules below it.
  const servesModule = isTerraformFolder(start) && !PULUMI_FILES.some((name) => existsSync(join(dir, name)));
  if (isTerraformFolder(dir) || servesModule) return yield* examineTerraformFolder(dir);
  yield examinePulumi();
  const project = openProject(start);
  checkConfigExists(project);
  yield ok(`project ${project.dir}`);
  for (const name of project.config.providers.keys()) yield* guarded(examineProvider(project, name));
  for (const name of wrappedNames(project.pulumi)) yield* guarded(examineWrapper(project, name));
  for (const name of leftOver(project, project.config)) {
    yield problem(`${name} is not in ${CONFIG_FILE}, but its lock entry or plugin is still there. ${REINSTALL}`);
  }
  yield* examineRules(dir);
}

/** Checks a project's set-up without changing it. */
export async function* examine(start: string): AsyncGenerator<Finding> {
  yield ok(`Node.js ${process.versions.node}`);
  yield examineCache();
  yield* examineMirror();
  yield* guarded(examineProject(start));
}
