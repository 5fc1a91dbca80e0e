import { join } from "node:path";
import manifest from "../../../package.json" with { type: "json" };
import type { Package } from "../../projection/package.js";
import { withModuleFrom } from "../../sdk/codegen/go.js";
import { GENERATORS, hasGenerator, type Language } from "../../sdk/codegen/index.js";
import { nodeSdk } from "../../sdk/nodejs/index.js";
import { packageSchema } from "../../sdk/package-schema.js";
import { readText } from "../../yaml/text.js";
import type { Project } from "../files/project.js";
import { checkSdkFolder } from "./folder.js";
import { intactSdk, stamped } from "./stamp.js";
import { nextSteps, nodeSteps } from "./steps.js";

export interface Sdk {
  /** By path within the SDK's folder. */
  readonly files: ReadonlyMap<string, string>;
  /** The commands that make the SDK usable from the program, to run in the project's folder. */
  readonly nextSteps: readonly string[];
}

async function generatedSdk(language: Language, project: Project, pkg: Package): Promise<Sdk> {
  const { dir } = project;
  checkSdkFolder(dir, pkg.name);
  const goMod = language === "go" ? readText(join(dir, "go.mod")) : undefined;
  const schema = withModuleFrom(goMod?.text ?? "", packageSchema(pkg));
  const madeFrom = JSON.stringify([manifest.version, language, schema]);
  const files = intactSdk(dir, pkg.name, madeFrom) ?? stamped(madeFrom, await GENERATORS[language](schema));
  return { files, nextSteps: nextSteps(language, project, schema, files) };
}

/** The SDK for a project's runtime. YAML, like any runtime not named here, asks the plugin for the schema instead. */
export async function sdkFor(project: Project, pkg: Package): Promise<Sdk> {
  const { runtime = "nodejs" } = project;
  if (hasGenerator(runtime)) return generatedSdk(runtime, project, pkg);
  if (runtime !== "nodejs" && runtime !== "bun") return { files: new Map(), nextSteps: [] };
  return { files: nodeSdk(pkg), nextSteps: nodeSteps(project, pkg.name) };
}
