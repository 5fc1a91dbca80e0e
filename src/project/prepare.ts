import { didYouMean } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";
import { loadSchema } from "../plugin/schema-cache.js";
import { type Package, projectPackage } from "../projection/package.js";
import { binaryHash } from "../registry/binary-hash.js";
import type { Obtained } from "../registry/obtain.js";
import { matchesGlob } from "../schema/glob.js";
import type { ProviderSchema } from "../schema/model.js";
import type { ProviderSpec } from "./config.js";
import { installedAs } from "./installed.js";
import type { LockEntry } from "./lock.js";
import type { Project } from "./project.js";
import { fingerprint, type Receipt } from "./receipt.js";

/** A provider that has been fetched, verified and projected. The project is as yet untouched. */
export interface Prepared {
  readonly spec: ProviderSpec;
  readonly previous: LockEntry | undefined;
  readonly entry: LockEntry;
  readonly receipt: Receipt;
  readonly pkg: Package;
}

function checkOnly({ name, only }: ProviderSpec, version: string, schema: ProviderSchema): void {
  const types = [...schema.resources.names, ...schema.dataSources.names, ...schema.functions.names];
  const idle = only.find((glob) => !types.some((type) => matchesGlob(glob, type)));
  if (idle === undefined) return;
  const guess = didYouMean(idle, types) || didYouMean(`${name}_${idle}`, types);
  const example =
    types.length > 0 ? ` It takes Terraform names, such as \`${types[0]}\`, with \`*\` as a wildcard.` : "";
  throw new UserError(`\`only\` has \`${idle}\`, which matches nothing in ${name} ${version}.${guess || example}`);
}

/** The one place where a provider's old lock entry becomes its new one. */
function nextEntry(previous: LockEntry | undefined, { source }: ProviderSpec, obtained: Obtained): LockEntry {
  return { ...previous, source, version: obtained.version, hashes: [...obtained.hashes] };
}

export async function prepareProvider(project: Project, spec: ProviderSpec, obtained: Obtained): Promise<Prepared> {
  const { binary, version } = obtained;
  const schema = await loadSchema(binary);
  checkOnly(spec, version, schema);
  const previous = project.lock.providers.get(spec.name);
  const entry = nextEntry(previous, spec, obtained);
  const sha256 = await binaryHash(binary);
  const receipt = { binary: spec.path ?? binary, sha256, installedFrom: fingerprint(spec, entry) };
  return { spec, previous, entry, receipt, pkg: projectPackage({ ...installedAs(spec, entry, binary), schema }) };
}
