// The rules as `exec` hands them to the proxy, so that an edit of the files during a run changes nothing in it.
import type { Condition, Named, Rule } from "../../rules/rule.js";
import { ANY, type Step } from "../../values/path.js";

type StoredCondition = Pick<Condition, "text" | "line">;

export interface StoredRule extends Omit<Rule, "changes" | "condition" | "includedIf"> {
  /** Null is the wildcard. */
  readonly changes: readonly Named<readonly (Step | null)[]>[];
  readonly condition: StoredCondition | undefined;
  readonly includedIf: readonly StoredCondition[] | undefined;
}

const storeCondition = ({ text, line }: Condition): StoredCondition => ({ text, line });

export const storeRules = (rules: readonly Rule[]): StoredRule[] =>
  rules.map(({ changes, condition, includedIf, ...rest }) => ({
    ...rest,
    changes: changes.map(({ value, line }) => ({ value: value.map((step) => (step === ANY ? null : step)), line })),
    condition: condition && storeCondition(condition),
    includedIf: includedIf?.map(storeCondition),
  }));

export async function restoreRules(stored: readonly StoredRule[]): Promise<Rule[]> {
  const hasConditions = stored.some(({ condition, includedIf }) => condition ?? includedIf);
  const cel = hasConditions ? await import("../../rules/cel/condition.js") : undefined;
  return stored.map(({ changes, condition, includedIf, ...rest }) => ({
    ...rest,
    changes: changes.map(({ value, line }) => ({ value: value.map((step) => step ?? ANY), line })),
    condition: condition && cel?.deferCondition(condition.text, condition.line),
    includedIf: includedIf?.flatMap(({ text, line }) => cel?.deferCondition(text, line) ?? []),
  }));
}
