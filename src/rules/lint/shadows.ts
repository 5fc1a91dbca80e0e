// The rules that can never decide, since an earlier one always does.
import { cite } from "../../lifecycle/reason.js";
import { matchesGlob } from "../../schema/glob.js";
import { ANY, formatPath, type Pattern } from "../../values/path.js";
import { covers } from "../cover.js";
import { isObjectRule, type Rule } from "../rule.js";
import { type RuleDiagnostic, remembered, type TypeNames } from "./known.js";

const orAll = (named: Rule["resources"]): string[] => (named.length > 0 ? named.map(({ value }) => value) : ["*"]);
const conditionOf = ({ condition, includedIf = [] }: Rule): string =>
  [...includedIf.map(({ text }) => text), condition?.text ?? "true"].join(" && ");

/** Empty for a rule about a whole object, old or new. */
const partsOf = ({ changes, line }: Rule): Rule["changes"] => (changes.length > 0 ? changes : [{ value: [], line }]);

/** The keys of a path up to its first wildcard. Those of a pattern that covers it are the first few of these. */
function keysOf(path: Pattern): string[] {
  const literal = path.includes(ANY) ? path.slice(0, path.indexOf(ANY)) : path;
  return literal.filter((step) => typeof step === "string");
}

/** Whether `earlier`, where it matches, leaves `later` nothing to do. `isLiftable`: an `allow` comes before it. */
function prevails(earlier: Rule, later: Rule, isLiftable: boolean): boolean {
  const { action } = later;
  // To overrule what is inherited is no mistake, and each run names it.
  if (earlier.action === "warn" || earlier.depth < later.depth) return false;
  // A `final` rule cannot be overruled, and a later one takes over when an `allow` expires.
  if (earlier.until !== undefined || (later.finalIn !== undefined && later.finalIn !== earlier.finalIn)) return false;
  if (earlier.isCreate || later.isCreate) return earlier.isCreate === later.isCreate;
  if (isObjectRule(earlier) && earlier.action === "allow")
    return (
      action === "deny" ||
      (action === "warn" && later.onlyWarns !== "forbid") ||
      (action === "allow" && isObjectRule(later))
    );
  if (isObjectRule(earlier) !== isObjectRule(later)) return false;
  if (earlier.action === "deny" && isLiftable) return action === "deny" || action === "warn" || action === "allow";
  return !(isObjectRule(earlier) && earlier.action === "forget" && action === "allow");
}

/** The rules that have been seen, filed by all that a later one must share with them. So no two are compared in vain. */
export class Shadows {
  readonly #filed = new Map<string, Map<string, Rule[]>>();
  /** By what comes before the first `*`. */
  readonly #wildcards = new Map<string, Set<string>>();
  readonly #liftable = new Set<Rule>();
  #hasAllow = false;

  constructor(readonly names: TypeNames) {}

  add(rule: Rule): void {
    if (this.#hasAllow) this.#liftable.add(rule);
    this.#hasAllow ||= isObjectRule(rule) && rule.action === "allow";
    const paths = partsOf(rule).map(({ value }) => keysOf(value));
    for (const type of orAll(rule.resources)) {
      if (type.includes("*")) remembered(this.#wildcards, type.slice(0, type.indexOf("*")), () => new Set()).add(type);
      const ofType = remembered(this.#filed, type, () => new Map<string, Rule[]>());
      for (const address of orAll(rule.addresses))
        for (const keys of paths)
          remembered(ofType, JSON.stringify([conditionOf(rule), address, keys]), () => []).push(rule);
    }
  }

  *#patternsFor(type: string): Generator<string> {
    yield type;
    for (let length = 0; this.#wildcards.size > 0 && length <= type.length; length++)
      for (const pattern of this.#wildcards.get(type.slice(0, length)) ?? [])
        if (matchesGlob(pattern, type)) yield pattern;
  }

  #decider(rule: Rule, type: string, address: string, path: Pattern): Rule | undefined {
    const keys = keysOf(path);
    const decides = (earlier: Rule): boolean =>
      prevails(earlier, rule, this.#liftable.has(earlier)) && partsOf(earlier).some(({ value }) => covers(value, path));
    for (const pattern of this.#patternsFor(type))
      for (const condition of new Set(["true", conditionOf(rule)]))
        for (const at of new Set(["*", address]))
          for (let length = 0; length <= keys.length; length++) {
            const key = JSON.stringify([condition, at, keys.slice(0, length)]);
            const found = this.#filed.get(pattern)?.get(key)?.find(decides);
            if (found) return found;
          }
    return undefined;
  }

  /** The earlier rules that between them decide this path everywhere; none if it is ever left to `rule`. */
  #deciders(rule: Rule, path: Pattern): Rule[] {
    const found = new Set<Rule>();
    for (const pattern of orAll(rule.resources)) {
      const matching = this.names.matching(pattern);
      // Read as a name, a wildcard is matched only by a wider one.
      const isWhole = orAll(rule.addresses).every((address) => this.#decider(rule, pattern, address, path));
      for (const type of isWhole || matching.length === 0 ? [pattern] : matching)
        for (const address of orAll(rule.addresses)) {
          const decider = this.#decider(rule, type, address, path);
          if (!decider) return [];
          found.add(decider);
        }
    }
    return [...found];
  }

  /** The parts of a rule that those added so far shadow. */
  of(rule: Rule): RuleDiagnostic[] {
    const parts = partsOf(rule);
    const shadowed = parts.map((part) => ({ ...part, by: this.#deciders(rule, part.value) })).filter(({ by }) => by[0]);
    const advice = (by: readonly Rule[]): string =>
      `is shadowed by ${[...new Set(by)].map(cite).join(" and ")}, which always decides first. Move it up, or remove it.`;
    if (shadowed.length === parts.length)
      return [{ line: rule.line, text: `the rule ${advice(shadowed.flatMap(({ by }) => by))}` }];
    return shadowed.map(({ value, line, by }) => ({ line, text: `the rule's \`${formatPath(value)}\` ${advice(by)}` }));
  }
}
