import { readdirSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { readPulumiFile } from "../../layout/pulumi-file.js";
import { bridgedIn, readConfig } from "../../project/files/config.js";
import { isObject, type Step } from "../../pulumi/preview/preview.js";
import { planOf } from "../../pulumi/preview/read-preview.js";
import { type Exported, exportStack } from "../../pulumi/state/export.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { typeOf } from "../../terraform/exec/installed.js";
import { readText } from "../../yaml/text.js";
import type { Folder, Stored } from "./folder.js";

const MANIFEST =
  /^(package\.json|requirements\.txt|pyproject\.toml|Pipfile|go\.mod|pom\.xml|build\.gradle(\.kts)?|.*\.[cf]sproj|Pulumi\.ya?ml|Main\.yaml)$/;

/** `@pulumi/aws`, `pulumi_aws`, `Pulumi.Aws`, `com.pulumi:aws`, and a YAML program's `type: aws:s3:Bucket`. */
const PACKAGE =
  /(?:pulumi[-_./:]|com\.pulumi<\/groupId>\s*<artifactId>|type:\s*["']?)(awsx?|azure|azurerm|gcp|azapi)(?![\w-])/gi;

const TERRAFORM_NAMES: Readonly<Record<string, string>> = { awsx: "aws", azure: "azurerm", gcp: "google" };

function providersIn(dir: string): string[] {
  const published = readdirSync(dir)
    .filter((name) => MANIFEST.test(name))
    .flatMap((name) => [...(readText(join(dir, name))?.text.matchAll(PACKAGE) ?? [])])
    .map(([, name = ""]) => TERRAFORM_NAMES[name.toLowerCase()] ?? name.toLowerCase());
  return [...published, ...[...readConfig(dir).providers.values()].map(({ source }) => typeOf(source))];
}

async function resourcesOf(dir: string, stack: string | undefined): Promise<Exported[]> {
  const args = stack ? [`--stack=${stack}`] : [];
  const stored = await exportStack({ program: "pulumi", args, env: process.env, cwd: dir });
  if (stored instanceof UserError) throw stored;
  return stored;
}

/** The published plugins that a stack has a provider of. They need not be installed, as they must be for its plan. */
function publishedIn(dir: string, states: Exported[]): string[] {
  const bridged = bridgedIn(dir);
  return states
    .flatMap(({ type }) => /^pulumi:providers:(.+)$/.exec(type)?.[1] ?? [])
    .filter((name) => !bridged.includes(name) && !name.startsWith("pulumi"))
    .map((name) => TERRAFORM_NAMES[name] ?? name);
}

/** The stack is read as the preview of its destroy, so that it has the names that the gate would give it. */
async function readState(dir: string, states: Exported[], ruleSets: readonly RuleSet[]): Promise<Stored> {
  const steps = states
    .filter((state) => !state.delete)
    .map((state): Step => {
      const old = { ...state, retainOnDelete: false };
      return { op: isObject(old) ? "delete" : "same", urn: old.urn, old, diffs: [], keys: [], detailedDiff: [] };
    });
  const preview = { steps, diagnostics: [], hasReplacementSteps: true, hasSames: true, isDestroy: true };
  const { resources, workspace, warnings } = await planOf(preview, { dir, ruleSets, allowed: [] });
  return { workspace, warnings, deletes: resources.map(({ change }) => ({ ...change, stage: "delete" })) };
}

export function pulumiFolder(dir: string, stack: string | undefined): Folder | undefined {
  if (!readPulumiFile(dir)) return undefined;
  let exporting: Promise<Exported[]> | undefined;
  const exported = (): Promise<Exported[]> => (exporting ??= resourcesOf(dir, stack));
  return {
    engine: "pulumi",
    providers: providersIn(dir),
    // A failed export is reported by `readState`.
    storedProviders: async () => publishedIn(dir, await exported().catch(() => [])),
    readState: async (wanted) => readState(dir, await exported(), wanted),
  };
}
