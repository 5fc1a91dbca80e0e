// Each step of test/cases/lifecycle is taken twice from the same files: by plain OpenTofu, and through Spandrel.
import { generateKeyPairSync } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APPLY, INIT, moduleWith, ok, said, sourceOf } from "../support/terraform.js";
import { ROOT, scratchDir } from "../support/tools.js";

const CASES = join(ROOT, "test", "cases", "lifecycle");
const KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const NEVER = 'rules:\n  - resource: "*"\n    change: "*"\n    if: old.id == "never"\n    then: deny\n';
/** What differs between two plain runs too, where a plan leaves it unknown. */
const RANDOM = /^(id|result|bcrypt_hash|cert_pem|cert_request_pem|validity_(start|end)_time)$/;

/** Plain OpenTofu shows an update after the state upgrade of a password. */
const ACTIONS = { create: /^create$/, replace: /^delete,create$/, update: /^update$/, same: /^(no-op|update)$/ };

const scenarios = readdirSync(CASES).map((file) => {
  const name = file.replace(".json", "");
  const text = readFileSync(join(CASES, file), "utf8").replaceAll("$DIR", `files/${name}`).replaceAll("${", "$$${");
  return { name, ...JSON.parse(text.replaceAll("$KEY", JSON.stringify(KEY).slice(1, -1))) };
});

/** Scenarios share a module unless they refresh, or need other versions. */
function groupOf({ steps }) {
  if (steps.some((step) => step.remove)) return "refreshes";
  return new Set(steps.map(({ version }) => version)).size > 1 ? "upgrades" : "the rest";
}

function configOf(current) {
  const config = { terraform: { required_providers: {} }, resource: {} };
  for (const { name, provider, type, step } of current) {
    config.terraform.required_providers[provider] = { source: sourceOf(provider), version: step.version };
    config.resource[type] = { ...config.resource[type], [name]: step.config };
  }
  return JSON.stringify(config);
}

/** Large integers keep their digits. A bcrypt hash goes, since a state upgrade salts it anew. */
const parseExactly = (json) =>
  JSON.parse(json.replaceAll(/(?<=": ?)\d{16,}/g, '"$&"').replaceAll(/\$2a\$10\$[\w./]{53}/g, "hash"));

/** JSON that comes back out with every digit. */
const parse = (json) => JSON.parse(json.replaceAll(/(?<=": ?)\d{16,}/g, '"digits:$&"'));
const stringify = (value) => JSON.stringify(value).replaceAll(/"digits:(\d+)"/g, "$1");

async function take(module, run, refresh) {
  const planned = await run(["plan", `-refresh=${refresh}`, "-out=saved"]);
  if (planned.status !== 0) return { error: said(planned).replace(/.*?Error:/, "") };
  const { timestamp: _, ...plan } = parseExactly(ok(await module.plain(["show", "-json", "saved"])).stdout);
  plan.relevant_attributes?.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  const applied = await run(["apply", "saved"]);
  const { resources } = parseExactly(module.read("terraform.tfstate"));
  for (const { name, instances } of resources) {
    const { after_unknown } = plan.resource_changes.find((change) => change.name === name).change;
    for (const { attributes, sensitive_attributes } of instances) {
      sensitive_attributes.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
      for (const key of Object.keys(after_unknown))
        if (after_unknown[key] === true && RANDOM.test(key)) attributes[key] = typeof attributes[key];
    }
  }
  const output = said(planned);
  return { plan, resources, error: applied.status === 0 ? undefined : said(applied).replace(/.*?Error:/, ""), output };
}

function copyWork(from, to) {
  for (const name of ["files", "terraform.tfstate"]) {
    rmSync(join(to, name), { recursive: true, force: true });
    if (existsSync(join(from, name))) cpSync(join(from, name), join(to, name), { recursive: true });
  }
}

/**
 * Runs the scenarios under plain OpenTofu. It gives each step as a resource of its own, with the state and the files
 * that it starts from, so that many steps can share one plan.
 */
async function stepsOf(module, members) {
  const found = [];
  for (const { name } of members) mkdirSync(join(module.dir, "files", name), { recursive: true });
  const state = join(module.dir, "terraform.tfstate");
  const most = Math.max(...members.map(({ steps }) => steps.length));
  for (let at = 0; at < most; at++) {
    const all = members.map((member) => ({ ...member, step: member.steps[at] ?? member.steps.at(-1) }));
    const current = all.filter(({ steps }) => at < steps.length);
    await configure(module, all);
    for (const { name, provider, type, step } of current) {
      for (const path of step.remove ?? []) rmSync(join(module.dir, path));
      if (step.import) ok(await module.exec(["import", `${type}.${name}`, step.import]));
      const own = `${name}-${at + 1}`;
      const moved = (value) => JSON.parse(JSON.stringify(value).replaceAll(name, own));
      const stored = existsSync(state) ? parse(readFileSync(state, "utf8")).resources : [];
      const prior = stored.filter((each) => each.name === name).map((each) => stringify(each).replaceAll(name, own));
      cpSync(join(module.dir, "files", name), join(module.dir, "files", own), { recursive: true });
      found.push({ name: own, provider, type, step: moved(step), prior });
    }
    if (at === most - 1) break;
    const apply = [...APPLY, `-refresh=${current.some(({ step }) => step.remove)}`];
    const sound = current.filter(({ step }) => !step.error);
    if (sound.length < current.length) {
      // A refused step may have kept the others from theirs.
      await module.plain(apply);
      await configure(
        module,
        all.map((each) => (each.step.error ? { ...each, step: each.steps[at - 1] } : each)),
      );
    }
    ok(await module.plain([...apply, ...sound.map(({ type, name }) => `-target=${type}.${name}`)]));
  }
  return found;
}

async function configure(module, current) {
  module.write("main.tf.json", configOf(current));
  const lock = existsSync(join(module.dir, ".terraform.lock.hcl")) ? module.read(".terraform.lock.hcl") : "";
  if (current.some(({ step }) => !lock.includes(`"${step.version}"`))) ok(await module.plain([...INIT, "-upgrade"]));
}

async function compare(module, batch) {
  await configure(module, batch);
  const resources = batch.flatMap(({ prior }) => prior).join(",");
  module.write("terraform.tfstate", `{ "version": 4, "serial": 1, "lineage": "steps", "resources": [${resources}] }`);
  const { remove, error } = batch[0].step;
  const before = scratchDir();
  copyWork(module.dir, before);
  const { output: _, ...plain } = await take(module, module.plain, remove !== undefined);
  copyWork(before, module.dir);
  const { output = "overrides", ...proxied } = await take(module, module.exec, remove !== undefined);

  expect(proxied).toEqual(plain);
  expect(proxied.error).toEqual(error && expect.stringContaining(error));
  expect(output).toContain("overrides");
  for (const { name, step } of error ? [] : batch)
    expect(plain.plan.resource_changes.find((each) => each.name === name).change.actions.join(), name).toMatch(
      ACTIONS[step.expect],
    );
}

test.each([...new Set(scenarios.map(groupOf))])(
  "a rule that never fires changes nothing: %s",
  async (group) => {
    const module = moduleWith("tofu", { "spandrel.yaml": NEVER });
    const members = scenarios.filter((scenario) => groupOf(scenario) === group);
    const steps = await stepsOf(module, members);
    const batchOf = ({ name, step }) =>
      step.error ? name : `${step.remove !== undefined} ${group === "upgrades" && name.endsWith("-1")}`;
    for (const key of new Set(steps.map(batchOf))) {
      const batch = steps.filter((step) => batchOf(step) === key);
      await compare(module, batch);
    }
  },
  900_000,
);
