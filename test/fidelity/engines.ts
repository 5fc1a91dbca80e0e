// The two engines behind one interface. Each run gives, by resource type: the action, any error, and the provider's calls.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseExactJson } from "../../src/values/json.js";
import { FAILING, stackWith } from "../support/stack.js";
import { scratchDir } from "../support/tools.js";
import { diffsIn } from "./display.js";
import { SOURCE_OF_UNKNOWNS, toHcl } from "./hcl.js";
import { toIgnoreChanges, toInputs } from "./inputs.js";
import { tofuWith } from "./tofu.js";

const TYPE = /mimic_case\d+/;

function takeCalls(log) {
  const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
  rmSync(log, { force: true });
  return lines.map((line) => JSON.parse(line));
}

/** `errors` are texts, each of which must name its resource. */
function outcomeOf(actions, errors, calls) {
  const unplaced = errors.filter((error) => !TYPE.test(error));
  if (errors.length > 0 && unplaced.length === errors.length) throw new Error(unplaced.join("\n"));
  const failures = new Map(errors.filter((error) => TYPE.test(error)).map((error) => [TYPE.exec(error)[0], error]));
  return {
    failures,
    of: (type) => ({
      action: actions[type] ?? "same",
      error: failures.get(type),
      calls: calls.filter((call) => call.type === type),
    }),
  };
}

/** With `rules`, they stand in the place of `ignore_changes`. */
export async function openTofu(env, rules?) {
  const log = join(scratchDir(), "calls");
  const tofu = await tofuWith({ mimic: ["spandrel/mimic", "1.0.0"] }, { ...env, FIXTURE_LOG: log }, rules);
  async function run(args, round) {
    // A run that crashed has left its calls.
    rmSync(log, { force: true });
    const { actions, errors } = await tofu.run(args, { MIMIC_ROUND: round });
    const byType = Object.entries(actions).map(([address, action]) => [address.split(".")[0], action]);
    const texts = errors.map((e) => `${e.address ?? e.range?.filename ?? ""} ${e.summary}: ${e.detail}`);
    return outcomeOf(Object.fromEntries(byType), texts, takeCalls(log));
  }
  function write(wanted, extra) {
    for (const file of readdirSync(tofu.dir)) if (TYPE.test(file)) rmSync(join(tofu.dir, file));
    for (const [resource, config] of wanted)
      tofu.write(`${resource.type}.tf`, toHcl(rules ? { ...resource, ignore: [] } : resource, config));
    tofu.write("extra.tf", extra);
  }
  return {
    preview(wanted, round) {
      write(wanted, SOURCE_OF_UNKNOWNS);
      return run(["plan", "-refresh=false"], round);
    },
    plan(wanted, round) {
      write(wanted, "");
      return run(["plan", "-refresh=false", "-out=saved"], round);
    },
    changes: async () =>
      new Map([...(await tofu.changesIn("saved"))].map(([address, change]) => [TYPE.exec(address)?.[0], change])),
    applyPlan: (round) => run(["apply", "saved"], round),
    refresh: (round) => run(["apply", "-refresh-only", "-auto-approve"], round),
    states() {
      const resources = parseExactJson(tofu.stateText()).get("resources");
      const entries = resources.flatMap((resource) =>
        resource.get("instances").map((own) => {
          const [state, privateBytes, status] = ["attributes", "private", "status"].map((key) => own.get(key));
          return [resource.get("type"), { state, privateBytes, tainted: status === "tainted" }];
        }),
      );
      return new Map(entries);
    },
  };
}

const programOf = (wanted) => (sdks) => {
  for (const [resource, config] of wanted) {
    const Class = sdks.mimic[resource.type.replace("mimic_c", "C")];
    new Class(resource.type, toInputs(["fields", resource.fields], config), {
      ignoreChanges: toIgnoreChanges(resource),
    });
  }
};

export async function openPulumi(env) {
  const log = join(scratchDir(), "calls");
  const stack = await stackWith({
    providers: ["spandrel/mimic"],
    env: {
      ...env,
      FIXTURE_LOG: log,
      // Schemas are cached by the binary's hash, and this binary has any schema.
      SPANDREL_CACHE_DIR: scratchDir(),
      // The engine would write its whole state after every step.
      PULUMI_EXPERIMENTAL: "true",
      PULUMI_SKIP_CHECKPOINTS: "true",
    },
  });
  const options = (round, args = []) => ({ ...FAILING, env: { MIMIC_ROUND: round }, args });
  function outcome({ ok, text, actions, events }) {
    const errors = events
      .map(({ diagnosticEvent }) => diagnosticEvent)
      .filter((found) => found?.severity === "error")
      .map(({ urn, message }) => `${urn?.split("::").at(-1) ?? ""} ${message}`);
    // An update that only rewrites Pulumi's outputs is no action of the provider's.
    for (const { diagnosticEvent: said } of events)
      if (said?.message.includes("Updating the stored state only")) actions[TYPE.exec(said.urn)[0]] = "same";
    const diffs = diffsIn(text);
    const saidOf = (type) =>
      events
        .flatMap(({ diagnosticEvent: said }) => (said?.urn?.endsWith(`::${type}`) ? said.message : []))
        .map((message) => message.replaceAll(/<\{%.*?%\}>/g, ""))
        .filter((message) => message.startsWith("Changes that"));
    const displayOf = (type) => [diffs.get(type) ?? [], saidOf(type)];
    return { ...outcomeOf(actions, ok || errors.length > 0 ? errors : [text], takeCalls(log)), displayOf };
  }
  return {
    preview: async (wanted, round) => outcome(await stack.preview(programOf(wanted), options(round))),
    up: async (wanted, round) =>
      outcome(await stack.up(programOf(wanted), options(round, ["--continue-on-error", "--diff"]))),
    refresh: async (round) => outcome(await stack.refresh(options(round))),
    async states() {
      const { stdout } = await stack.pulumi(["stack", "export", "--show-secrets"]);
      const { resources = [] } = JSON.parse(stdout).deployment;
      // Pulumi keeps a deleted object's entry, with this mark, until its replacement has been created.
      const own = resources.filter(({ urn, pendingReplacement }) => TYPE.test(urn) && !pendingReplacement);
      const entries = own.map(({ outputs }) => {
        const record = JSON.parse(JSON.parse(outputs.__spandrel.plaintext));
        const state = parseExactJson(record.state.json);
        return [record.type, { state, privateBytes: record.private, tainted: record.tainted === true }];
      });
      return new Map(entries);
    },
  };
}
