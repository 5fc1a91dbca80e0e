import { didYouMean } from "../errors/suggest.js";
import { UserError } from "../errors/user-error.js";
import type { Build, Origin } from "./origin.js";
import { formatSource, type Source } from "./source.js";
import { compareVersions, isStable, satisfies } from "./versions.js";

export interface Resolved {
  readonly origin: Origin;
  readonly version: string;
  readonly build: Build;
}

const LONGEST_LIST = 20;

function listed(items: readonly string[]): string {
  const unique = [...new Set(items)];
  const more = unique.length > LONGEST_LIST ? ` and ${unique.length - LONGEST_LIST} more` : "";
  return unique.slice(0, LONGEST_LIST).join(", ") + more;
}

const newestFirst = (versions: readonly string[]): string[] => versions.toSorted((a, b) => compareVersions(b, a));

async function noSuchProvider(origin: Origin, source: Source): Promise<UserError> {
  const name = formatSource(source);
  const others = (await origin.neighbours()).filter((other) => other !== name).sort();
  const sameType = others.find((other) => other.endsWith(`/${source.type}`));
  const guess = sameType === undefined ? didYouMean(name, others) : ` Did you mean \`${sameType}\`?`;
  const rest = others.length > 0 ? `\n  It has: ${listed(others)}.` : " Check the namespace and the type.";
  return new UserError(`${origin.name} has no provider ${name}.${guess}${rest}`);
}

function noSuchVersion(origin: Origin, source: Source, constraint: string, versions: readonly string[]): UserError {
  const name = formatSource(source);
  const wanted =
    constraint.trim() === "" ? `stable version of ${name}` : `version of ${name} that matches \`${constraint}\``;
  const partial = /^\d+(\.\d+)?$/.test(constraint) && versions.some((version) => version.startsWith(`${constraint}.`));
  const advice = partial
    ? ` For the newest ${constraint}.x, write \`~> ${constraint}.0\`.`
    : versions.every(isStable)
      ? ""
      : " A prerelease is taken only when named exactly.";
  return new UserError(`${origin.name} has no ${wanted}.\n  It has: ${listed(newestFirst(versions))}.${advice}`);
}

/**
 * The newest matching version of each origin that has one for this platform, found only as they are asked for.
 * Throws, saying what there is instead, if no origin has one.
 */
export async function* resolveBuilds(
  origins: readonly Origin[],
  source: Source,
  constraint: string,
  platform: string,
): AsyncGenerator<Resolved> {
  const seen: string[] = [];
  let noBuild: UserError | undefined;
  let found = false;
  for (const origin of origins) {
    const versions = await origin.versions();
    seen.push(...versions);
    const version = newestFirst(versions).find((candidate) => satisfies(candidate, constraint));
    if (version === undefined) continue;
    const release = await origin.release(version);
    const build = await release.build(platform);
    if (build !== undefined) {
      found = true;
      yield { origin, version, build };
    } else {
      const others = release.platforms.filter((other) => other !== platform).sort();
      // Falling back to an older version would make the choice depend on who runs the command.
      noBuild ??= new UserError(
        `${origin.name} has no build of ${formatSource(source)} ${version} for ${platform}.\n` +
          `  It has builds for: ${listed(others) || "no platform"}. Choose another version, or build the provider and give its path.`,
      );
    }
  }
  if (found) return;
  const first = origins[0] as Origin;
  throw (
    noBuild ?? (seen.length > 0 ? noSuchVersion(first, source, constraint, seen) : await noSuchProvider(first, source))
  );
}
