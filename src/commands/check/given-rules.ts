// The files of `--rules`.
import { resolve } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { addRuleFile, finishLoading, openRuleFile, startLoading } from "../../rules/load.js";
import type { RuleSet } from "../../rules/rule-set.js";

/** One file and its includes. It inherits nothing. */
export async function readGivenRules(name: string): Promise<RuleSet> {
  const [path, loading] = [resolve(name), startLoading()];
  const yaml = openRuleFile(path);
  // That is what `git show main:spandrel.yaml > base.yaml` leaves when it fails, and every plan would pass.
  if (Object.keys(yaml.data).length === 0)
    throw new UserError(
      `${name} is empty: the command that was to write it may have failed.\n  For a policy with no rules, write \`rules: []\`.`,
    );
  await addRuleFile(loading, path, yaml, 0);
  const ruleSet = finishLoading(loading);
  // Like a pack, such a policy may have rules for the other engine.
  return { ...ruleSet, rules: ruleSet.rules.map((rule) => ({ ...rule, included: true })) };
}
