import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import type { ApplyContext } from "../../lifecycle/apply.js";
import type { Warn } from "../../lifecycle/diagnostics.js";
import { type Instance, type Provider, resourceSchema } from "../../lifecycle/provider.js";
import { load, loadStable } from "../../lifecycle/stored.js";
import { withRules } from "../../planning/with-rules.js";
import type { Place, Policy } from "../../policy/model.js";
import type { PropertyMap } from "../../projection/property-value.js";
import type { ObjectShape } from "../../projection/shape.js";
import { formatInputDiagnostic, toConfig } from "../../projection/to-config.js";
import { parseUrn } from "../../text/urn.js";
import type { Value } from "../../values/value.js";
import { optionsFor } from "../gate/backstop.js";
import { recordOf } from "../state/go-bridge.js";
import type { StateRecord } from "../state/record.js";
import { storedUrn } from "./hidden-inputs.js";
import { ProgramNames } from "./program-names.js";
import type { Bridge, Session } from "./session.js";
import { isIgnoredClash } from "./two-names.js";

/** One resource, for the length of one call. */
export interface Resource extends Bridge {
  /** With the rules in force for this resource. */
  readonly provider: Provider;
  readonly unruled: Provider;
  readonly policy: Policy;
  readonly session: Session;
  readonly urn: string;
  /** The URN, and the one that an alias takes it from in this run. */
  readonly place: Place;
  /** The Terraform type. */
  readonly type: string;
  readonly shape: ObjectShape;
  readonly programNames: ProgramNames;
  readonly warn: Warn;
}

interface Prior {
  readonly record: StateRecord;
  readonly prior: Instance;
}

/** Runs a call about one resource, and puts its failure into the names that `inputs` (newest first) use. */
export async function withResource<T>(
  session: Session,
  bridge: Bridge,
  urn: string,
  inputs: readonly PropertyMap[],
  run: (resource: Resource) => Promise<T>,
): Promise<T> {
  const { pkg } = bridge;
  const { stack, token } = parseUrn(urn);
  const member = pkg.resources.get(token);
  if (!member)
    throw new UserError(
      `${pkg.name} ${pkg.version} has no resource ${token}.${didYouMean(token, pkg.resources.keys())}`,
    );
  const programNames = new ProgramNames(member.shape, inputs);
  const warn: Warn = (warning) => session.log.warn(programNames.diagnostic(warning), urn);
  for (const warning of session.takeWarnings(urn)) session.log.warn(warning);
  const policy = { rules: bridge.rules, workspace: stack, ...optionsFor(urn) };
  const stored = [...inputs, session.history.checkOf(urn)?.oldInputs ?? new Map()].map(storedUrn);
  const place = { address: urn, previousAddress: stored.find((each) => each !== undefined && each !== urn) };
  const providers = { provider: withRules(bridge.provider, policy, place), unruled: bridge.provider };
  try {
    return await run({
      ...bridge,
      ...providers,
      policy,
      session,
      urn,
      place,
      type: member.type,
      shape: member.shape,
      programNames,
      warn,
    });
  } catch (error) {
    throw programNames.error(error);
  }
}

/** `timeout` is from `customTimeouts`, in seconds, and 0 where there is none. */
export const applyContextOf = (resource: Resource, timeout: number): ApplyContext => ({
  ...resource,
  provider: resource.unruled,
  decorate: (provider) => withRules(provider, resource.policy, resource.place),
  timeoutSeconds: timeout > 0 ? timeout : undefined,
});

export function configOf(
  { shape }: Pick<Resource, "shape">,
  inputs: PropertyMap,
  ignoreChanges: readonly string[] = [],
): Value {
  const { config, ...conversion } = toConfig(shape, inputs);
  const problems = conversion.problems.filter((problem) => !isIgnoredClash(problem, ignoreChanges));
  if (problems.length > 0) throw new UserError(problems.map(formatInputDiagnostic).join("\n"));
  return config;
}

/** By the `Resource` of one call, and then by outputs, so that its steps share one upgrade. An entry goes with the call. */
const priors = new WeakMap<Resource, Map<PropertyMap, Promise<Prior>>>();

/** The stored object, as the current provider reads it. */
export function priorOf(resource: Resource, outputs: PropertyMap): Promise<Prior> {
  const known = priors.get(resource) ?? new Map<PropertyMap, Promise<Prior>>();
  const prior = known.get(outputs) ?? loadPrior(resource, outputs);
  priors.set(resource, known.set(outputs, prior));
  return prior;
}

async function loadPrior({ build, provider, shape, type, warn }: Resource, outputs: PropertyMap): Promise<Prior> {
  const record = recordOf(outputs, { type, shape, version: resourceSchema(provider.schema, type).version });
  if (record.type !== type) {
    throw new UserError(
      `the stored state is that of a ${record.type}, not a ${type}. An alias cannot change a resource's type; import the object instead.`,
    );
  }
  return {
    record,
    prior: await (record.stableUnder === build ? loadStable : load)(provider, type, record.stored, warn),
  };
}
