// Replays test/cases/lifecycle, whose expectations were measured with OpenTofu, under Pulumi.
import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stackWith } from "../support/stack.js";
import { ROOT, scratchDir } from "../support/tools.js";

const CASES = join(ROOT, "test", "cases", "lifecycle");

/** Spelt out here, so that the projection is not checked against itself. */
const PLURALS = { source: "sources", subject: "subjects" };
const MAPS = new Set(["keepers", "triggers"]);

const nameOf = (name, value) =>
  (Array.isArray(value) && PLURALS[name]) || name.replace(/_(.)/g, (_, next) => next.toUpperCase());

function toArgs(value) {
  if (Array.isArray(value)) return value.map(toArgs);
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [nameOf(name, item), MAPS.has(name) ? item : toArgs(item)]),
  );
}

function load(file) {
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
  const values = { $DIR: scratchDir(), $KEY: key };
  return JSON.parse(
    readFileSync(join(CASES, file), "utf8").replace(/\$DIR|\$KEY/g, (name) =>
      JSON.stringify(values[name]).slice(1, -1),
    ),
  );
}

/** From the state, because Pulumi's Node SDK would drop a `__proto__` key on the way to the program. */
async function storedOutputs(stack) {
  const { stdout } = await stack.pulumi(["stack", "export", "--show-secrets"]);
  const { resources } = JSON.parse(stdout, (_, value) =>
    value?.plaintext ? JSON.parse(value.plaintext) : value,
  ).deployment;
  return resources.find(({ urn }) => urn.endsWith("::it")).outputs;
}

test.each(readdirSync(CASES))("%s gives OpenTofu's actions and values", async (file) => {
  const { provider, type, steps } = load(file);
  const className = nameOf(type.slice(provider.length));
  const stack = await stackWith({});
  let [version, before] = [undefined, {}];

  for (const [index, step] of steps.entries()) {
    const label = `step ${index + 1}`;
    const upgraded = version !== undefined && version !== step.version;
    if (version !== step.version) await stack.spandrel("add", `hashicorp/${provider}`, step.version);
    version = step.version;
    for (const path of step.remove ?? []) rmSync(path);
    const wasDeleted = stack.resources().it?.pendingReplacement;

    const program = (sdks) => void new sdks[provider][className]("it", toArgs(step.config), { import: step.import });
    // The engine keeps the outputs of an unchanged resource, so those that an upgrade adds come with a refresh.
    const args = step.remove || (upgraded && step.outputs) ? ["--refresh"] : [];
    const result = await stack.up(program, { args, mayFail: step.error !== undefined });
    if (step.error) expect([result.ok, result.text], label).toEqual([false, expect.stringContaining(step.error)]);

    // Pulumi has its own words for an import that changes nothing, and for the second half of a replacement.
    const words = { import: "same", replace: wasDeleted ? "create" : "replace" };
    const action = result.actions.it in words ? words[result.actions.it] : result.actions.it;
    expect(action, label).toBe(step.expect);

    if (!step.outputs && !step.stable && !steps[index + 1]?.stable) continue;
    const after = await storedOutputs(stack);
    for (const [name, value] of Object.entries(step.outputs ?? {}))
      expect(after[nameOf(name)], `${label}: ${name}`).toEqual(value);
    for (const name of step.stable ?? [])
      expect(after[nameOf(name)], `${label}: ${name}`).toEqual(before[nameOf(name)] ?? "missing");
    before = after;
  }
});

test("without a refresh, an upgrade changes nothing and says how to get its new outputs", async () => {
  const stack = await stackWith({ providers: ["hashicorp/random 3.1.0"] });
  const program = ({ random }) => new random.Password("it", { length: 24 }).result;
  const first = await stack.up(program);
  await stack.spandrel("add", "hashicorp/random", "3.9.0");

  const second = await stack.up(program);
  expect([second.actions, second.outputs]).toEqual([{ it: "same" }, first.outputs]);
  expect(second.text).toContain("random 3.9.0 has new outputs");
  expect((await stack.up(program, { args: ["--refresh"] })).text).not.toContain("has new outputs");
});
