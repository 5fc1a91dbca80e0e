import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { planChange } from "../../lifecycle/plan.js";
import { cite } from "../../lifecycle/reason.js";
import { ruleErrors } from "../../planning/with-rules.js";
import { decide } from "../../policy/decide.js";
import { stopFor } from "../../policy/explain.js";
import { ofKind } from "../../policy/reasons.js";
import { toConfig } from "../../projection/to-config.js";
import { isConfigurable } from "../../schema/model.js";
import { buildObject } from "../../schema/walk.js";
import { changedLeaves } from "../../values/changes.js";
import { type Path, type Step, startsWith } from "../../values/path.js";
import { mapChildren } from "../../values/transform.js";
import { childAt, childrenOf, isEmpty, isWhollyKnown, UNKNOWN, type Value } from "../../values/value.js";
import type { Description, DiffRequest } from "./describe-change.js";
import { notedIgnores } from "./hidden-inputs.js";
import { ignoredPatterns, withIgnoreRules } from "./ignore-changes.js";
import { refusal, report } from "./messages.js";
import { digestOf, type Prospect } from "./replaced-values.js";
import { priorOf, type Resource } from "./resource.js";

const CAUSE = "This resource takes an input from one that is deleted before it is replaced";
const WAY_OUT =
  "Pulumi deletes this one before the new value is known, so it goes even if that stays the same. To avoid that, pass " +
  "the value from a variable and use `dependsOn`, or set `deleteBeforeReplace: false` on the other.";
const CASCADE = "If the service deletes it along with the other, `pulumi up --refresh` brings it back.";

const staysTheSame = (prospects: readonly Prospect[]): boolean =>
  prospects.includes("stays") && !prospects.includes("may-change");

const hasParts = (value: Value): boolean => [...childrenOf(value)].length > 0;

const withUnknownLeaves = (value: Value): Value =>
  hasParts(value) ? mapChildren(value, withUnknownLeaves) : isEmpty(value) ? value : UNKNOWN;

/**
 * The engine makes a whole input unknown, even if what it takes from the other resource stays the same, or is only
 * a part that can be updated. An input counts if a part that forces a replacement is the ID of a replaced object. Else
 * every part must force one, and the input must not look taken from values that the new object will have too.
 */
async function surelyForces({ session }: Resource, name: Step, old: Value, forced: readonly Path[]): Promise<boolean> {
  const { replaced } = session.history;
  const parts = changedLeaves(null, old, [name]).filter(({ after }) => !isEmpty(after));
  const forcing = parts.filter(({ path }) => forced.some((cause) => startsWith(path, cause)));
  if (forcing.some(({ after }) => replaced.isChangingId(after))) return true;
  const digests = parts.map(({ after }) => digestOf(after));
  const own = digests.map((digest) => replaced.prospectOf(digest));
  if (forcing.length < parts.length || staysTheSame(own)) return false;
  // The replaced resource may be another provider's (pulumi#2167).
  const others = await session.peers.call("Prospects", Buffer.from(JSON.stringify(digests)));
  return !staysTheSame([...own, ...others.flatMap((response): Prospect[] => JSON.parse(response.toString()))]);
}

/**
 * Before a delete-first replacement, the engine asks whether each dependent must go too, with the inputs that
 * depend on it unknown, and deletes those that say so. Only the unknown
 * inputs may count; all else waits for the dependent's own turn. The other inputs are the old ones, which
 * the program may be about to change, so no condition may go by them.
 */
export async function describeDependent(resource: Resource, request: DiffRequest): Promise<Description> {
  const { policy, programNames, rules, session, shape, type, unruled, urn } = resource;
  const { inputs, oldInputs, outputs } = request;
  const errors = ruleErrors(rules, unruled.schema, type);
  if (errors.length > 0) throw new DiagnosticsError(errors.map(stopFor));

  const { prior } = await priorOf(resource, outputs);
  const [asked, old] = [toConfig(shape, inputs).config, toConfig(shape, oldInputs).config];
  const config = mapChildren(asked, (value, name) =>
    !isWhollyKnown(value) && hasParts(childAt(old, name)) ? withUnknownLeaves(childAt(old, name)) : value,
  );
  const ignore = ignoredPatterns(resource, inputs, [...request.ignoreChanges, ...notedIgnores(inputs)]);
  const { wanted } = await withIgnoreRules(resource, prior, { type, config, ignore });
  const plan = await planChange(unruled, prior, wanted, () => {}).catch((error: unknown) => {
    if (!(error instanceof DiagnosticsError)) throw error;
  });
  if (plan?.action !== "replace") return { action: "update", leaves: [] };
  const possibly = plan.forced.filter(([name = ""]) => !isWhollyKnown(childAt(asked, name)));
  if (possibly.length === 0) return { action: "update", leaves: [] };

  // A `deny` stops the run even for a value that may stay the same: the service may delete this with its parent.
  const changed = [...shape.block.fields.values()].filter(isConfigurable).map(({ name }) => [name]);
  const { kind, reasons } = decide(policy, {
    type,
    address: urn,
    old: prior.state,
    new: buildObject(shape.block, () => UNKNOWN),
    action: "dependent",
    stage: "plan",
    changed,
    forcing: possibly,
  });
  if (kind === "deny") {
    const note = `${CAUSE}. With \`deleteBeforeReplace: false\` on that one, this one is decided by the new value.`;
    throw refusal(resource, reasons, { note });
  }
  if (kind === "undecided") {
    const rulesInDoubt = ofKind(reasons, "undecided", "unknown", "keep", "forget", "deny", "forbid", "failed")
      .flatMap((reason) => ("candidates" in reason ? reason.candidates : [reason.rule]))
      .filter(({ action }) => action !== "replace");
    for (const rule of rulesInDoubt)
      session.log.info(
        `Undecided: ${cite(rule)} (${rule.action}) may apply. ${CAUSE}, but is not deleted with it.`,
        urn,
      );
    return { action: "update", leaves: [] };
  }

  const isSure = await Promise.all(
    possibly.map(([name = ""]) => surelyForces(resource, name, childAt(old, name), possibly)),
  );
  const forced = possibly.filter((_, index) => isSure[index]);
  if (forced.length === 0) {
    session.log.info(
      `${CAUSE}, but is not deleted with it. It is replaced later if ${programNames.listed(possibly)} changes. ${CASCADE}`,
      urn,
    );
    return { action: "update", leaves: [] };
  }

  session.log.info(`${programNames.explain({ kind: "forced", paths: forced })} ${CAUSE}. ${WAY_OUT}`, urn);
  report(resource, reasons, prior.state);
  session.history.noteDiff(urn, { outputs, action: "replace" });
  session.history.replaced.note(prior.state, plan.creation.planned.state);
  return {
    action: "replace",
    leaves: forced.map((path) => ({
      path: programNames.steps(path),
      kind: "update",
      replaces: true,
      againstInputs: false,
    })),
  };
}
