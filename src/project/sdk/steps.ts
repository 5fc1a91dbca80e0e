// What makes a written SDK usable from the program. A line that starts with # is for the user to carry out by hand.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { foldersUpFrom } from "../../files/tree.js";
import { sdkFolder } from "../../layout/names.js";
import type { Files } from "../../sdk/codegen/gen-sdk.js";
import { goModuleOf } from "../../sdk/codegen/go.js";
import type { Language } from "../../sdk/codegen/index.js";
import type { PackageSchema } from "../../sdk/package-schema.js";
import { shellLine } from "../../text/shell.js";
import { checkYaml } from "../../yaml/read.js";
import type { Project } from "../files/project.js";

const PNPM_FILES = ["pnpm-lock.yaml", "pnpm-workspace.yaml"];

const optionsSchema = z.looseObject({
  runtime: z.union([z.string(), z.looseObject({ options: z.nullish(z.record(z.string(), z.unknown())) })]),
});

function runtimeOptions({ pulumi }: Project): Record<string, unknown> {
  const { runtime } = checkYaml(pulumi, optionsSchema).data;
  return (typeof runtime === "object" && runtime.options) || {};
}

function shellWord(text: string): string {
  if (process.platform !== "win32") return shellLine([text]);
  return /^[\w./\\:-]+$/.test(text) ? text : `"${text}"`;
}

/** Editable, so that what a later `install` or `upgrade` writes is in force at once. */
function pythonSteps(project: Project, folder: string): string[] {
  const { toolchain, virtualenv } = runtimeOptions(project);
  const uses = (tool: string): boolean =>
    toolchain === tool || ((toolchain ?? "auto") === "auto" && existsSync(join(project.dir, `${tool}.lock`)));
  const manager = ["uv", "poetry"].find(uses);
  if (manager !== undefined) return [`${manager} add --editable ${folder}`];
  const inside = process.platform === "win32" ? ["Scripts", "python"] : ["bin", "python"];
  const python = typeof virtualenv === "string" && virtualenv ? shellWord(join(virtualenv, ...inside)) : "python";
  return [`${python} -m pip install --editable ${folder}`, `# Add this line to requirements.txt: -e ${folder}`];
}

/** Each makes a link and not a copy, so that what a later `install` or `upgrade` writes is in force at once. */
export function nodeSteps({ dir, runtime, members }: Project, name: string): string[] {
  const folder = `./${sdkFolder(name)}`;
  const isPnpm = foldersUpFrom(dir).some((each) => PNPM_FILES.some((file) => existsSync(join(each, file))));
  const manager = runtime === "bun" ? "bun" : isPnpm ? "pnpm" : "npm";
  if (members.length === 0)
    return [`${{ bun: "bun add ", pnpm: "pnpm add link:", npm: "npm install " }[manager]}${folder}`];
  return [
    `# List "sdks/*" under ${isPnpm ? "`packages` in pnpm-workspace.yaml" : "`workspaces` in package.json"}.`,
    `# In each package that uses it, depend on "@pulumi/${name}": "${manager === "npm" ? "*" : "workspace:*"}".`,
    `${manager} install`,
  ];
}

export function nextSteps(language: Language, project: Project, schema: PackageSchema, files: Files): string[] {
  const folder = `./${sdkFolder(schema.name)}`;
  switch (language) {
    case "python":
      return pythonSteps(project, folder);
    case "go":
      return [
        `go mod edit -replace ${goModuleOf(schema)}=${folder}`,
        `# In the program: import "${schema.language.go.importBasePath}"`,
        "go mod tidy",
      ];
    case "dotnet":
      return [
        `dotnet add reference ${folder}/${[...files.keys()].find((path) => path.endsWith(".csproj"))}`,
        "# In a PropertyGroup of your project file: <DefaultItemExcludes>$(DefaultItemExcludes);sdks/**</DefaultItemExcludes>",
      ];
    case "java":
      return [`# Add ${folder} to the sources of your build, as ${folder}/README.md shows.`];
  }
}
