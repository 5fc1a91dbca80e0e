// Plans in the form of `show -json`, and the check of them with no process in between.
import { join } from "node:path";
import { check } from "../../src/check/check.js";
import { reportToJson } from "../../src/check/json.js";
import { parsePlanJson } from "../../src/check/json-input.js";
import { renderMarkdown } from "../../src/check/markdown.js";
import { renderSummary, renderText } from "../../src/check/text.js";
import { readRuleSet } from "../../src/rules/load.js";
import { withoutKeys } from "../../src/terraform/plan/configuration.js";
import { readTerraformPlan } from "../../src/terraform/plan/read-plan.js";
import { folderWith } from "../support/cli.js";

/** An entry of `resource_changes`. `dependsOn` goes to the prior state, and `expressions` to the configuration. */
function entry(actions, address, before, after, { reason, from, deposed, dependsOn, expressions, ...change } = {}) {
  const type = withoutKeys(address).split(".").at(-2);
  const shown = { address, previous_address: from, deposed, mode: "managed", type, action_reason: reason };
  return { ...shown, change: { actions, before, after, ...change }, dependsOn, expressions };
}

export const created = (address, values, more?) => entry(["create"], address, null, values, more);
export const unchanged = (address, values = {}, more?) => entry(["no-op"], address, values, values, more);
export const updated = (address, before, after, more?) => entry(["update"], address, before, after, more);
export const removed = (address, values = {}, more?) =>
  entry(["delete"], address, values, null, { reason: "delete_because_no_resource_config", ...more });
export const replaced = (address, before, after, paths, more?) =>
  entry(["delete", "create"], address, before, after, {
    reason: "replace_because_cannot_update",
    replace_paths: paths,
    ...more,
  });

export const planOf = (...entries) => ({
  format_version: "1.2",
  planned_values: { root_module: {} },
  resource_changes: entries.map(({ dependsOn: _, expressions: __, ...shown }) => shown),
  prior_state: {
    values: {
      root_module: {
        resources: entries
          .filter(({ dependsOn }) => dependsOn)
          .map(({ address, type, change, dependsOn }) => ({
            address,
            type,
            values: change.before,
            depends_on: dependsOn,
          })),
      },
    },
  },
  configuration: {
    root_module: {
      resources: entries
        .filter((each) => each.expressions)
        .map(({ address, expressions }) => ({ address, expressions })),
    },
  },
});

/** Rule N stands on line N + 1. */
export const rules = (...lines) => `rules:\n${lines.map((line) => `  - { ${line} }\n`).join("")}`;

export const read = (plan) =>
  readTerraformPlan(parsePlanJson(typeof plan === "string" ? plan : JSON.stringify(plan), "plan.json"), "plan.json");

const COMMAND = { before: ["spandrel", "check", "plan.json"], after: [] };

/** `yaml` is one rule file or several. The result is the JSON report, and the other formats beside it. */
export async function checked(plan, yaml = [], options = {}) {
  const ruleSets = [];
  for (const [index, text] of [yaml].flat().entries()) {
    const file = `${"abc"[index]}.yaml`;
    const set = await readRuleSet(join(folderWith({ [file]: text }), file));
    const renamed = (each) => ({ ...each, file, finalIn: each.finalIn && file });
    const maxDeletes = set.maxDeletes.map(renamed);
    ruleSets.push({ ...set, maxDeletes, rules: set.rules.map(renamed) });
  }
  const report = check(read(plan), { ruleSets, ...options });
  const json = reportToJson(report, "tofu");
  return {
    ...json,
    outcomes: json.deletes.map(({ outcome }) => outcome),
    text: renderText(report, COMMAND, "tofu"),
    summary: renderSummary(report, "tofu"),
    markdown: renderMarkdown({ report, engine: "tofu", rulesFile: "a.yaml" }, COMMAND),
  };
}

export const THROUGH_EXEC = { isBehindSpandrel: () => true };
