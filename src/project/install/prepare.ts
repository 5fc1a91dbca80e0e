import { UserError } from "../../errors/user-error.js";
import { loadSchema } from "../../plugin/schema-cache.js";
import { whyUnprojectable } from "../../projection/check-shapes.js";
import { type Package, projectPackage } from "../../projection/package.js";
import { binaryHash } from "../../registry/binary-hash.js";
import type { Report } from "../../registry/progress.js";
import type { ProviderSchema } from "../../schema/model.js";
import type { ProviderSpec } from "../files/config.js";
import type { LockEntry } from "../files/lock.js";
import type { Project } from "../files/project.js";
import { fingerprint, type Receipt } from "../files/receipt.js";
import { installedAs } from "./installed.js";
import { type Candidate, nextEntry } from "./next-entry.js";
import { checkOnly } from "./only.js";

/** A provider that has been fetched, verified and projected. The project is as yet untouched. */
export interface Prepared {
  readonly spec: ProviderSpec;
  readonly previous: LockEntry | undefined;
  readonly entry: LockEntry;
  readonly receipt: Receipt;
  readonly pkg: Package;
}

function checkShapes(
  { config }: Project,
  { name, shapes }: ProviderSpec,
  version: string,
  schema: ProviderSchema,
): void {
  for (const key of Object.keys(shapes)) {
    const reason = whyUnprojectable(schema, key);
    if (reason === undefined) continue;
    const line = config.lineOf(["providers", name, "shapes", key]);
    throw new UserError(`${config.file.name}:${line}: \`shapes\` has \`${key}\`, but in ${name} ${version} ${reason}`);
  }
}

export async function prepareProvider(
  project: Project,
  spec: ProviderSpec,
  candidate: Candidate,
  report: Report,
): Promise<Prepared> {
  const { binary, version } = candidate;
  const schema = await loadSchema(binary);
  checkOnly(spec, version, schema);
  checkShapes(project, spec, version, schema);
  const previous = project.lock.providers.get(spec.name);
  const entry = await nextEntry(project, spec, candidate, schema, report);
  const sha256 = await binaryHash(binary);
  const receipt = {
    binary: spec.path ?? binary,
    sha256,
    hashes: entry.hashes,
    installedFrom: fingerprint(spec, entry),
  };
  return { spec, previous, entry, receipt, pkg: projectPackage({ ...installedAs(spec, entry, binary), schema }) };
}
