// Address patterns that have no effect on a plan. A typo in one is an unguarded database.

import { didYouMean } from "../errors/suggest.js";
import { type Address, coversAddress } from "../policy/address.js";
import { flagInWords } from "../policy/explain.js";
import type { AllowFlag } from "../policy/options.js";
import { isAboutType, type Rule } from "../rules/rule.js";
import { isUrn, parseUrn } from "../text/urn.js";
import type { Plan } from "./plan.js";

const addressesIn = ({ resources, creates }: Plan): Address[] => [
  ...resources.flatMap(({ change }) => [change.address, change.previousAddress ?? []].flat()),
  ...creates.map(({ address }) => address),
];

function suggestion(pattern: string, addresses: readonly Address[], { engine }: Plan): string {
  const isName = engine === "pulumi" && !isUrn(pattern);
  return didYouMean(pattern, isName ? addresses.map((urn) => parseUrn(urn).name) : addresses);
}

export function idleAllowances(
  flag: AllowFlag,
  allowed: readonly string[],
  used: ReadonlySet<string>,
  plan: Plan,
): string[] {
  const idle = allowed.filter((pattern) => !used.has(pattern));
  const addresses = idle.length > 0 ? addressesIn(plan) : [];
  return idle.map((pattern) => {
    const why = addresses.some((address) => coversAddress(pattern, address))
      ? `nothing that it matches is ${flag === "--allow" ? "deleted or denied" : "forbidden"}.`
      : `it matches no resource in this plan.${suggestion(pattern, addresses, plan)}`;
    return `the pattern \`${pattern}\` (${flagInWords(flag)}) allows nothing: ${why}`;
  });
}

/** An inherited rule may be meant for another stack. `rules check` holds it against them all. */
export function unmatchedAddresses(rules: readonly Rule[], plan: Plan): string[] {
  const named = rules
    .filter(({ depth }) => depth === 0)
    .flatMap((rule) => rule.addresses.map(({ value, line }) => ({ rule, pattern: value, line })));
  const addresses = named.length > 0 ? addressesIn(plan) : [];
  return named.flatMap(({ rule, pattern, line }) => {
    const start = `${rule.file}:${line}: the address \`${pattern}\` matches`;
    const isCovered = (address: Address | undefined): boolean =>
      address !== undefined && coversAddress(pattern, address);
    if (!addresses.some(isCovered))
      return [`${start} nothing in this plan or its state.${suggestion(pattern, addresses, plan)}`];
    const applies =
      plan.creates.some(({ address }) => isCovered(address)) ||
      plan.resources.some(
        ({ change: { address, previousAddress, type, terraform } }) =>
          (isCovered(address) || isCovered(previousAddress)) &&
          (isAboutType(rule, type) || isAboutType(rule, terraform?.type ?? type)),
      );
    return applies ? [] : [`${start} nothing of the type that the rule's \`resource\` names.`];
  });
}
