import { UserError } from "../errors/user-error.js";
import { LOCK_FILE } from "../layout/names.js";
import { checkVersion, type ProviderSpec, specOf } from "../project/files/config.js";
import { withProvider } from "../project/files/config-edit.js";
import type { LockEntry } from "../project/files/lock.js";
import type { Project } from "../project/files/project.js";
import { recordedPath } from "../project/install/add.js";
import { fetchLocked, fetchNewest, versionInName } from "../project/install/fetch.js";
import { type Plan, planChanges } from "../project/install/install.js";
import { unreadablePrevious, withEveryName } from "../project/install/next-entry.js";
import { type Prepared, prepareProvider } from "../project/install/prepare.js";
import { previousSchema } from "../project/install/previous-schema.js";
import type { Package } from "../projection/package.js";
import type { Obtained } from "../registry/obtain.js";
import type { Report } from "../registry/progress.js";
import { compareVersions, isVersion, satisfies } from "../registry/versions.js";
import { loadSide } from "./sides.js";

export interface UpgradeRequest {
  readonly name: string;
  readonly version?: string | undefined;
  /** The new binary of a provider that is given by its path. */
  readonly path?: string | undefined;
  /** The locked version as a binary or a schema file, for when it cannot be had any more. */
  readonly from?: string | undefined;
}

export interface Upgrade {
  readonly previous: LockEntry;
  /** The locked version, with its retired names too. */
  readonly before: Package;
  readonly after: Prepared;
  readonly binary: string;
  /** Makes the SDK, which a dry run need not wait for. */
  plan(): Promise<Plan>;
}

/** The entry to fetch by. Without a version, the locked one gives way to the newest, and any other stays in force. */
function wantedSpec(dir: string, spec: ProviderSpec, previous: LockEntry, request: UpgradeRequest): ProviderSpec {
  const path = request.path === undefined ? spec.path : recordedPath(dir, request.path);
  const exact = spec.version !== undefined && isVersion(spec.version) ? spec.version : undefined;
  const unasked =
    path === undefined ? (exact === previous.version ? undefined : spec.version) : (versionInName(path) ?? exact);
  const wanted = { ...spec, path, version: request.version?.trim().replace(/^v(?=\d)/, "") || unasked };
  checkVersion(wanted);
  return wanted;
}

/** What `spandrel.yaml` is to say. It is left alone while it allows the new version. */
function recordedVersion(spec: ProviderSpec, wanted: ProviderSpec, { version }: Obtained): string | undefined {
  if (wanted.path !== undefined) return version;
  return satisfies(version, spec.version ?? "") ? spec.version : (wanted.version ?? version);
}

/** Fetches the new version and works out its names. Nothing in the project is written. */
export async function planUpgrade(project: Project, request: UpgradeRequest, report: Report): Promise<Upgrade> {
  const spec = specOf(project.config, request.name);
  const previous = project.lock.providers.get(spec.name);
  if (previous === undefined) {
    throw new UserError(
      `${spec.name} is not in ${LOCK_FILE}, so there is nothing to upgrade. Run \`spandrel install\`.`,
    );
  }
  const wanted = wantedSpec(project.dir, spec, previous, request);
  let obtained = await fetchNewest(project, wanted, report);
  // The newest stable version may be older than a locked prerelease.
  if (wanted.version === undefined && !wanted.path && compareVersions(obtained.version, previous.version) <= 0) {
    obtained = await fetchLocked(project, { ...wanted, version: previous.version }, report);
  }
  const follows =
    request.from === undefined
      ? await previousSchema(project, spec.name, previous, report).catch((error: unknown) => {
          throw error instanceof UserError ? unreadablePrevious(wanted, previous, error) : error;
        })
      : (await loadSide(request.from, previous.source, report)).schema;

  const config = withProvider(project.config, { ...wanted, version: recordedVersion(spec, wanted, obtained) });
  const after = await prepareProvider(project, specOf(config, spec.name), { ...obtained, follows }, report);
  return {
    previous,
    before: withEveryName(spec, previous, follows),
    after,
    binary: obtained.binary,
    plan: () => planChanges(project, config.file, { providers: [after], removed: [] }),
  };
}
