import { posix } from "node:path";
import type { PackageSchema } from "../package-schema.js";
import { type Files, genSdk } from "./gen-sdk.js";

export const goModuleOf = ({ language }: PackageSchema): string => posix.dirname(language.go.importBasePath);

/**
 * Go has the major version in the import path. Where a program's go.mod already has the SDK under one path, the SDK
 * keeps that path, so that a major upgrade breaks no import.
 */
export function withModuleFrom(goMod: string, schema: PackageSchema): PackageSchema {
  const unversioned = goModuleOf(schema).replace(/(?<=\/go\/[^/]+)\/v\d+$/, "");
  const words = goMod.replace(/\/\/.*/g, "").split(/[\s"]+/);
  const module = words.find(
    (word) => word.startsWith(unversioned) && /^(\/v\d+)?$/.test(word.slice(unversioned.length)),
  );
  if (module === undefined) return schema;
  const go = { ...schema.language.go, importBasePath: `${module}/${schema.name}` };
  return { ...schema, language: { ...schema.language, go } };
}

/** The generator writes the package alone. Here it gets its folder and its module. */
export async function goSdk(schema: PackageSchema): Promise<Files> {
  const generated = await genSdk("go", schema);
  const folder = generated.has("pulumi-plugin.json") ? `${schema.name}/` : "";
  return new Map([
    ...[...generated].map(([path, text]): [string, string] => [folder + path, text]),
    ["go.mod", `module ${goModuleOf(schema)}\n\ngo 1.21\n\nrequire github.com/pulumi/pulumi/sdk/v3 v3.125.0\n`],
  ]);
}
