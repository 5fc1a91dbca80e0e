// Each step of test/cases/lifecycle is taken twice from the same files: by plain OpenTofu, and through Spandrel.
import { generateKeyPairSync } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { INIT, moduleWith, ok, said, sourceOf } from "../support/terraform.js";
import { ROOT, scratchDir } from "../support/tools.js";

const CASES = join(ROOT, "test", "cases", "lifecycle");
const KEY = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const NEVER = 'rules:\n  - resource: "*"\n    change: "*"\n    if: old.id == "never"\n    then: deny\n';
/** What differs between two plain runs too, where a plan leaves it unknown. */
const RANDOM = /^(id|result|bcrypt_hash|cert_pem|cert_request_pem|validity_(start|end)_time)$/;

const scenarios = readdirSync(CASES).map((file) => {
  const text = readFileSync(join(CASES, file), "utf8").replaceAll("$DIR", "files").replaceAll("${", "$$${");
  const name = file.replace(".json", "");
  return { name, ...JSON.parse(text.replaceAll("$KEY", JSON.stringify(KEY).slice(1, -1))) };
});

/** Scenarios share a module unless they fail or refresh, or need other versions. */
function groupOf({ name, steps }) {
  if (steps.some((step) => step.error || step.remove)) return name;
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

test.each([...new Set(scenarios.map(groupOf))])(
  "a rule that never fires changes nothing: %s",
  async (group) => {
    const members = scenarios.filter((scenario) => groupOf(scenario) === group);
    const module = moduleWith("tofu", { "spandrel.yaml": NEVER });
    const before = scratchDir();
    mkdirSync(join(module.dir, "files"));
    for (let at = 0; members.some(({ steps }) => at < steps.length); at++) {
      const current = members.map((member) => ({ ...member, step: member.steps[at] ?? member.steps.at(-1) }));
      module.write("main.tf.json", configOf(current));
      if (at === 0 || group === "upgrades") ok(await module.plain([...INIT, "-upgrade"]));
      for (const { type, name, step } of current) {
        for (const path of step.remove ?? []) rmSync(join(module.dir, path));
        if (step.import) ok(await module.exec(["import", `${type}.${name}`, step.import]));
      }
      const { remove, error } = current[0].step;

      copyWork(module.dir, before);
      const { output: _, ...plain } = await take(module, module.plain, remove !== undefined);
      copyWork(before, module.dir);
      const { output = "overrides", ...proxied } = await take(module, module.exec, remove !== undefined);

      expect(proxied, `step ${at + 1}`).toEqual(plain);
      expect(proxied.error).toEqual(error && expect.stringContaining(error));
      expect(output).toContain("overrides");
    }
  },
  900_000,
);
