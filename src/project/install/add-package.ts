import { isDeepStrictEqual } from "node:util";
import { UserError } from "../../errors/user-error.js";
import { LOCK_FILE } from "../../layout/names.js";
import { workspaceOf } from "../../layout/workspace.js";
import type { Report } from "../../registry/progress.js";
import { applyChanges } from "../files/changes.js";
import { type Config, specOf } from "../files/config.js";
import { withProvider } from "../files/config-edit.js";
import { holdProject } from "../files/hold.js";
import { answers, parametersOf, parseParameters, withPackage } from "../files/packages.js";
import type { Project } from "../files/project.js";
import { specFor } from "./add.js";
import { fetchLocked, fetchNewest } from "./fetch.js";
import { planChanges } from "./install.js";
import { type Prepared, prepareProvider } from "./prepare.js";

async function choose(
  project: Project,
  args: readonly string[],
  report: Report,
): Promise<{ config: Config; prepared: Prepared }> {
  const request = parseParameters(args);
  const asked = specFor(project, request);
  const { name } = asked;
  const [spec, entry] = [project.config.providers.get(name), project.lock.providers.get(name)];
  if (spec && entry && answers({ ...request, source: asked.source, path: asked.path }, spec, entry)) {
    const obtained = await fetchLocked(project, spec, report);
    return { config: project.config, prepared: await prepareProvider(project, spec, obtained, report) };
  }
  // Commands that only look, such as `pulumi package get-schema`, make the same call as `pulumi package add`.
  if (spec && entry && !isDeepStrictEqual(parametersOf(project.pulumi, name), args)) {
    throw new UserError(
      `${LOCK_FILE} has ${name} ${entry.version}, which is not what \`${args.join(" ")}\` asks for.\n` +
        `  To move it, run \`spandrel upgrade ${name} VERSION\`, or edit its parameters in ${project.pulumiName}.\n` +
        "  Then run `pulumi install`.",
    );
  }
  const wanted = { ...asked, version: asked.version ?? spec?.version };
  const obtained = await fetchNewest(project, wanted, report);
  const config = withProvider(project.config, { ...wanted, version: wanted.version ?? obtained.version });
  return { config, prepared: await prepareProvider(project, specOf(config, name), obtained, report) };
}

/** The engine takes a package's plugin from the program or the state, and not from `packages` (engine/deployment.go). */
const beforeImport = (name: string): string =>
  `\`pulumi import\` finds no plugin for ${name} until the stack uses it. Before an import, run \`pulumi up\` with a ` +
  `${name} resource or provider in the program, or use the \`import\` resource option.`;

/** Does for `pulumi package add` and `pulumi install` what `spandrel add` does, short of the SDK. Gives the name. */
export async function addPackage(start: string, args: readonly string[], report: Report): Promise<string> {
  // `pulumi install` starts a plugin for each package at once, and all of them edit the same two files.
  const project = await holdProject(start, report);
  try {
    const workspace = workspaceOf(project.dir);
    if (workspace !== undefined)
      throw new UserError(`this project has its providers from ${workspace}. Add one there with \`spandrel add\`.`);
    const { config, prepared } = await choose(project, args, report);
    const { name } = prepared.spec;
    // Pulumi writes this entry itself, once it has the schema.
    const listed = { ...project, pulumi: withPackage(project.pulumi, name, args) };
    const { changes } = await planChanges(listed, config.file, { providers: [prepared], removed: [] });
    applyChanges(
      project.dir,
      changes.filter(({ path }) => path !== project.pulumiName),
    );
    if (!project.config.providers.has(name)) report({ kind: "note", message: beforeImport(name) });
    return name;
  } finally {
    project.release();
  }
}
