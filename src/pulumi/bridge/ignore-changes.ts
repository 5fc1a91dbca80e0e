// The `ignoreChanges` option, and the `ignore` rules, which add to it.

import { didYouMean } from "../../errors/suggest.js";
import { ignoreChanges } from "../../lifecycle/ignore.js";
import type { Wanted } from "../../lifecycle/plan.js";
import { proposedState } from "../../lifecycle/proposed.js";
import type { Instance } from "../../lifecycle/provider.js";
import type { Reason } from "../../lifecycle/reason.js";
import { findIgnored } from "../../planning/find-ignored.js";
import { isIgnoreRule } from "../../policy/ignored.js";
import { toFieldPatterns } from "../../projection/paths.js";
import { type PropertyMap, sameProperties } from "../../projection/property-value.js";
import { IGNORED_BY_PLUGIN } from "../../projection/twins.js";
import { rulesFor } from "../../rules/rule.js";
import type { Block } from "../../schema/model.js";
import { holdsOne, innerBlock } from "../../schema/walk.js";
import { type Pattern, parsePattern } from "../../values/path.js";
import { ignoredName } from "./generated-name.js";
import { refusal } from "./messages.js";
import type { Resource } from "./resource.js";

/** In Terraform's names. */
export function ignoredPatterns(
  { shape, session, urn }: Resource,
  inputs: PropertyMap,
  paths: readonly string[],
): Pattern[] {
  const patterns = paths.flatMap((given) => {
    const path = given.startsWith(IGNORED_BY_PLUGIN) ? given.slice(IGNORED_BY_PLUGIN.length) : given;
    const pattern = parsePattern(path);
    const found = toFieldPatterns(shape, pattern);
    // No error: a transformation may give one list to every resource of a stack, whatever its type.
    const [name] = pattern;
    const hint =
      typeof name === "string" && !shape.properties.has(name) ? didYouMean(name, shape.properties.keys()) : undefined;
    if (found.length === 0 && hint !== "")
      session.log.warn(`ignoreChanges: \`${path}\` names nothing in this resource.${hint ?? ""}`, urn);
    return found;
  });
  return [...patterns, ...ignoredName(shape.block, inputs)];
}

/**
 * `wanted`, with what the rules ignore as well. In a preview that includes what they may ignore once a value is known,
 * so that nothing is shown as replaced for it. It throws where a rule cannot be applied.
 */
export async function withIgnoreRules(
  resource: Resource,
  prior: Instance,
  wanted: Wanted,
): Promise<{ wanted: Wanted; reasons: readonly Reason[] }> {
  const { place, policy, shape, type, unruled } = resource;
  if (!rulesFor(policy.rules, type).some(isIgnoreRule)) return { wanted, reasons: [] };
  const config = ignoreChanges(shape.block, prior.state, wanted.config, wanted.ignore);
  const request = { type, prior, config, proposed: proposedState(shape.block, prior.state, config) };
  const { patterns, inDoubt, reasons, stops } = await findIgnored(unruled, policy, place, request);
  if (stops.length > 0) throw refusal(resource, stops, {});
  return { wanted: { ...wanted, ignore: [...wanted.ignore, ...patterns, ...inDoubt] }, reasons };
}

/** Whether a pattern names something inside the members of a set that may have several. */
function entersMembers(block: Block | undefined, [name, ...rest]: Pattern): boolean {
  const field = typeof name === "string" ? block?.fields.get(name) : undefined;
  if (!field) return false;
  if (field.type.kind === "set" && field.nested?.maxItems !== 1 && rest.length > 1) return true;
  const isOne = field.nested ? holdsOne(field.nested) : field.type.kind === "object";
  return entersMembers(innerBlock(field), isOne ? rest : rest.slice(1));
}

/**
 * The engine copies ignored values from the old inputs by position, before a provider sees them (pulumi#20227). The
 * generated Node.js SDK keeps such paths from it. One that arrives bare may have done harm if the set has changed.
 */
export function warnOfPositions(
  { session, shape, urn }: Resource,
  request: { inputs: PropertyMap; oldInputs: PropertyMap; ignoreChanges: readonly string[] },
): void {
  for (const path of request.ignoreChanges) {
    const pattern = parsePattern(path);
    const [now = null, old = null] = [request.inputs, request.oldInputs].map((side) => side.get(String(pattern[0])));
    if (sameProperties(now, old) || !toFieldPatterns(shape, pattern).some((each) => entersMembers(shape.block, each)))
      continue;
    session.log.warn(
      `ignoreChanges: \`${path}\` lies in a set. Pulumi copies such values by position, so a member that has moved ` +
        `gets those of another. Write \`${IGNORED_BY_PLUGIN}${path}\`, and members are matched by what is not ignored.`,
      urn,
    );
  }
}
