import { isAbsolute, relative, resolve, sep } from "node:path";
import { UserError } from "../../errors/user-error.js";
import type { Report } from "../../registry/progress.js";
import { formatSource, parseSource } from "../../registry/source.js";
import { checkVersion, type ProviderSpec, specOf } from "../files/config.js";
import { withProvider } from "../files/config-edit.js";
import { whyInvalidName } from "../files/name.js";
import type { Project } from "../files/project.js";
import { fetchNewest } from "./fetch.js";
import { type Plan, planInstall } from "./install.js";
import { withinProject } from "./launcher.js";
import { prepareProvider } from "./prepare.js";

export interface AddRequest {
  readonly source: string;
  readonly version?: string | undefined;
  readonly name?: string | undefined;
  /** Absolute, or relative to the working directory. */
  readonly path?: string | undefined;
  /** Left out, an entry that exists keeps its own. */
  readonly only?: readonly string[] | undefined;
}

export function recordedPath(dir: string, path: string): string {
  const outside = isAbsolute(path) ? path : relative(dir, resolve(path)).replaceAll(sep, "/");
  return withinProject(dir, resolve(path)) || outside || ".";
}

export function specFor({ dir, config }: Project, request: AddRequest): ProviderSpec {
  const path = request.path === undefined ? undefined : recordedPath(dir, request.path);
  // A provider that was never published has no namespace.
  const source = parseSource(path && !request.source.includes("/") ? `local/${request.source}` : request.source);
  const name = request.name ?? source.type.replaceAll("_", "-");
  const reason = whyInvalidName(name);
  if (reason !== undefined) throw new UserError(`${reason} Choose another with --name.`);
  const version = request.version?.trim().replace(/^v(?=\d)/, "") || undefined;
  checkVersion({ version, path });

  const old = config.providers.get(name);
  if (old !== undefined && !`/${old.source}`.endsWith(`/${source.namespace}/${source.type}`)) {
    throw new UserError(
      `\`${name}\` already names ${old.source}. Give this provider another name with --name.\n` +
        `  To hand the resources of \`${name}\` over to it, change \`source\` in ${config.file.name} and run \`spandrel install\`.`,
    );
  }
  const only = [...new Set(request.only ?? old?.only)];
  return { name, source: formatSource(source), version, path, only, shapes: old?.shapes ?? {} };
}

export async function planAdd(project: Project, request: AddRequest, report: Report): Promise<Plan> {
  const asked = specFor(project, request);
  const obtained = await fetchNewest(project, asked, report);
  const config = withProvider(project.config, { ...asked, version: asked.version ?? obtained.version });
  const prepared = await prepareProvider(project, specOf(config, asked.name), obtained, report);
  return planInstall(project, config, [prepared], report);
}
