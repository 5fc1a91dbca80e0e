// The rules as `exec` hands them to the proxy, so that an edit of the files during a run changes nothing in it.
import type { Named, Rule } from "../../rules/rule.js";
import { ANY, type Step } from "../../values/path.js";

export interface StoredRule extends Omit<Rule, "changes" | "condition"> {
  /** Null is the wildcard. */
  readonly changes: readonly Named<readonly (Step | null)[]>[];
  readonly condition: { readonly text: string; readonly line: number } | undefined;
}

export const storeRules = (rules: readonly Rule[]): StoredRule[] =>
  rules.map(({ changes, condition, ...rest }) => ({
    ...rest,
    changes: changes.map(({ value, line }) => ({ value: value.map((step) => (step === ANY ? null : step)), line })),
    condition: condition && { text: condition.text, line: condition.line },
  }));

export async function restoreRules(stored: readonly StoredRule[]): Promise<Rule[]> {
  const cel = stored.some(({ condition }) => condition) ? await import("../../rules/cel/condition.js") : undefined;
  return stored.map(({ changes, condition, ...rest }) => ({
    ...rest,
    changes: changes.map(({ value, line }) => ({ value: value.map((step) => step ?? ANY), line })),
    condition: condition && cel?.compileCondition(condition.text, condition.line),
  }));
}
