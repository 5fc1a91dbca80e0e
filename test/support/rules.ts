// Rules from plain objects, and a real provider under them with no engine in between.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { applyStep, destroy } from "../../src/lifecycle/apply.js";
import { Deadlines } from "../../src/lifecycle/deadlines.js";
import { planChange, planCreate } from "../../src/lifecycle/plan.js";
import { withRules } from "../../src/planning/with-rules.js";
import { openProvider } from "../../src/plugin/open.js";
import { readRuleSet } from "../../src/rules/load.js";
import { formatPath } from "../../src/values/path.js";
import { folderWith } from "./cli.js";
import { fixtureBinary } from "./tools.js";
import { objectFor, plainOf } from "./values.js";

/** Each rule is `"ACTION PATH[,PATH] [if CONDITION]"`. Rule N stands on line N + 1. */
export function rulesYaml(resource, ...rules) {
  const lines = rules.map((rule) => {
    const [, action, paths, condition] = /^(\w+) (\S+)(?: if (.*))?$/s.exec(rule);
    const rest = condition ? `, if: ${JSON.stringify(condition)}` : "";
    return `  - { resource: "${resource}", change: ${JSON.stringify(paths.split(","))}, then: ${action}${rest} }`;
  });
  return `rules:\n${lines.join("\n")}\n`;
}

export const rulesFrom = async (yaml) =>
  (await readRuleSet(join(folderWith({ "spandrel.yaml": yaml }), "spandrel.yaml"))).rules;

export const inShort = (reasons = []) => reasons.map(({ kind, paths }) => `${kind} ${paths.map(formatPath).join()}`);

/** A configured fixture provider. `given` creates an object, which can then be planned and changed under rules. */
export async function fixtureUnderRules(name) {
  const dir = folderWith({});
  const log = join(dir, "log");
  process.env.SPANDREL_CACHE_DIR = dir;
  const { provider: real, close } = await openProvider(fixtureBinary(name), { cwd: dir, env: { FIXTURE_LOG: log } });
  onTestFinished(close);
  await real.configure(objectFor(real.schema.config, {}));
  const plans = [];
  const provider = { ...real, plan: (request) => plans.push(request) && real.plan(request) };
  const warn = () => {};
  const contextOf = (changer) => ({ provider: changer, deadlines: new Deadlines(real), warn });
  let seen = 0;
  const takeCalls = () => {
    const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(seen, -1) : [];
    seen += lines.length;
    return lines.map((line) => JSON.parse(line));
  };

  async function given(type, first) {
    const configOf = (edits) => objectFor(real.schema.resources.get(type).block, { ...first, ...edits });
    const { result: prior } = await applyStep(contextOf(real), await planCreate(real, type, configOf({}), warn));
    takeCalls();

    async function plan(edits, ...rules) {
      const loaded = await rulesFrom(rulesYaml(type, ...rules));
      plans.length = 0;
      const made = await planChange(
        withRules(provider, { rules: loaded }),
        prior,
        { type, config: configOf(edits), ignore: [] },
        warn,
      );
      // A decorator of its own, as in another process.
      const context = contextOf(withRules(provider, { rules: loaded }));
      return {
        ...made,
        summary: [made.action, ...inShort(made.step.reasons)].join("; "),
        planned: plainOf(made.step.planned.state),
        async apply() {
          const { result, errors } = await applyStep(context, made.step);
          const destroyed = () => destroy(context, type, result).then(takeCalls);
          return { result, errors, state: plainOf(result.state), calls: takeCalls(), destroyed };
        },
      };
    }
    /** The action and the reasons, or the error. */
    const outcome = (edits, ...rules) =>
      plan(edits, ...rules).then(
        ({ summary }) => summary,
        (error) => `error: ${error.message}`,
      );
    return { prior, plan, outcome };
  }
  return { given, plans };
}
