import { errorsIn, reportWarnings } from "../../lifecycle/diagnostics.js";
import { planCreate } from "../../lifecycle/plan.js";
import { type PropertyMap, sameProperties } from "../../projection/property-value.js";
import { markSensitive } from "../../projection/secrecy.js";
import { formatInputDiagnostic, toConfig } from "../../projection/to-config.js";
import { type Autonaming, withName } from "./generated-name.js";
import { storedUrn, withUrn } from "./hidden-inputs.js";
import { priorOf, type Resource } from "./resource.js";
import { reviewReplacement } from "./review.js";
import { mayBeRestored } from "./two-names.js";

export interface Checked {
  /** What the engine is to store and pass to later calls. */
  readonly inputs: PropertyMap;
  readonly failures: readonly string[];
}

export async function check(
  resource: Resource,
  olds: PropertyMap,
  news: PropertyMap,
  seed: Uint8Array,
  autonaming?: Autonaming,
): Promise<Checked> {
  const { session, provider, shape, type, urn, warn } = resource;
  const { history } = session;
  const inputs = withUrn(markSensitive(shape, withName(resource, olds, news, seed, autonaming)), urn);
  const oldInputs = history.checkOf(urn)?.oldInputs ?? olds;
  history.noteCheck(urn, { inputs, oldInputs });
  history.noteAlias(storedUrn(oldInputs) ?? urn, urn);
  session.redactor.learn(inputs);
  if (olds.size === 0) {
    history.listed.remove(urn);
    reviewReplacement(resource, oldInputs);
  }

  const { config, warnings, ...conversion } = toConfig(shape, inputs);
  const problems = conversion.problems.filter((problem) => !mayBeRestored(problem, olds, inputs));
  for (const warning of warnings) session.log.warn(formatInputDiagnostic(warning), urn);
  if (problems.length > 0) return { inputs, failures: problems.map(formatInputDiagnostic) };

  const validation = provider.validateResource(type, config).then((response) => {
    reportWarnings(response, warn);
    return errorsIn(response).map((error) => resource.programNames.diagnostic(error));
  });
  // Unchanged inputs seldom fail, and a `Diff` follows. The provider can validate while the engine turns round.
  if (sameProperties(olds, inputs)) {
    validation.catch(() => {});
    history.noteCheck(urn, { inputs, oldInputs, validation });
    return { inputs, failures: [] };
  }
  const failures = await validation;

  // The engine leaves out the old inputs before every create. For a replacement that it decided on by itself
  // (`replaceOnChanges`, `--replace`), this is the last call before the delete.
  if (failures.length === 0 && olds.size === 0) {
    const { planned } = await planCreate(provider, type, config, warn);
    const diffed = history.diffOf(urn);
    if (diffed) history.replaced.note((await priorOf(resource, diffed.outputs)).prior.state, planned.state);
  }
  return { inputs, failures };
}
