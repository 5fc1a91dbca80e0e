import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { type Package, projectPackage } from "../../projection/package.js";
import type { Report } from "../../registry/progress.js";
import { specOf } from "../files/config.js";
import type { Project } from "../files/project.js";
import { fetchLocked } from "./fetch.js";
import { loadInstalled } from "./installed.js";
import { prepareProvider } from "./prepare.js";

/** A provider's package as `install` has it or would have it. Nothing in the project is written. */
export async function loadPackage(project: Project, name: string, report: Report): Promise<Package> {
  const spec = specOf(project.config, name);
  const installed = await loadInstalled(project.dir, name).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  if (installed) return projectPackage({ ...installed, schema: await loadSchema(installed.binary) });
  return (await prepareProvider(project, spec, await fetchLocked(project, spec, report), report)).pkg;
}
