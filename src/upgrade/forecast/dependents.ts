// The order in which to plan a stack's resources, and what each takes from those before it.
import { UserError } from "../../errors/user-error.js";
import { type PropertyMap, type PropertyValue, sameProperties } from "../../projection/property-value.js";
import { type Exported, storedProperties } from "../../pulumi/state/export.js";
import { carry, type Outputs } from "./carry.js";

/** A resource whose outputs would change. Without `outputs`, it is not known how. */
export interface Changing {
  /** Such as "cert, which would be replaced". */
  readonly description: string;
  readonly outputs?: Outputs | undefined;
}

const dependenciesOf = ({ propertyDependencies }: Exported): [input: string, urns: string[]][] =>
  Object.entries(propertyDependencies ?? {}).map(([input, urns]) => [input, urns ?? []]);

interface NextInputs {
  /** The inputs that would differ from the stored ones. */
  readonly carried: Map<string, PropertyValue>;
  /** Where the first of them comes from, in words. */
  source?: string;
  /** The same for the first input whose next value cannot be told. */
  doubt?: string;
}

export function nextInputs(resource: Exported, changing: ReadonlyMap<string, Changing>): NextInputs {
  const result: NextInputs = { carried: new Map() };
  for (const [name, urns] of dependenciesOf(resource)) {
    const sources = urns.flatMap((urn) => changing.get(urn) ?? []);
    if (sources.length === 0) continue;
    const known = sources.flatMap(({ outputs }) => outputs ?? []);
    const stored = storedInputs(resource)?.get(name) ?? null;
    const value = known.length === sources.length ? carry(stored, known) : undefined;
    const origin = `\`${name}\` comes from ${sources[0]?.description}`;
    if (value === undefined) result.doubt ??= origin;
    else if (!sameProperties(value, stored)) {
      result.carried.set(name, value);
      result.source ??= origin;
    }
  }
  return result;
}

function storedInputs({ inputs }: Exported): PropertyMap | undefined {
  try {
    return storedProperties(inputs);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** A stack lists each resource after those that it depends on. None in a round takes an input from another in it. */
export function inRounds(resources: readonly Exported[]): Exported[][] {
  const depths = new Map<string, number>();
  const rounds: Exported[][] = [];
  for (const resource of resources) {
    const urns = dependenciesOf(resource).flatMap(([, each]) => each);
    const depth = urns.reduce((deepest, urn) => Math.max(deepest, (depths.get(urn) ?? -1) + 1), 0);
    if (!resource.delete) depths.set(resource.urn, depth);
    rounds[depth] ??= [];
    rounds[depth].push(resource);
  }
  return rounds;
}
