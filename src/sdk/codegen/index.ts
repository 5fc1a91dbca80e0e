import type { PackageSchema } from "../package-schema.js";
import { dotnetSdk } from "./dotnet.js";
import { type Files, genSdk } from "./gen-sdk.js";
import { goSdk } from "./go.js";
import { javaSdk } from "./java.js";

async function pythonSdk(schema: PackageSchema): Promise<Files> {
  // pyproject.toml names a README that the generator puts elsewhere.
  return new Map([["README.md", `${schema.description}\n`], ...(await genSdk("python", schema))]);
}

/** By runtime: Pulumi's own generator, and then what its output needs to be usable where it lies. */
export const GENERATORS = { python: pythonSdk, go: goSdk, dotnet: dotnetSdk, java: javaSdk };

export type Language = keyof typeof GENERATORS;

export const hasGenerator = (runtime: string): runtime is Language => Object.hasOwn(GENERATORS, runtime);
