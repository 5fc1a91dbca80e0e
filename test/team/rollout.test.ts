// A team rolls one policy out over examples/team, as its README and docs/guides/teams.md tell.
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runPulumi } from "../../scripts/inline-pulumi.mjs";
import { run, snapshot, spandrel } from "../support/cli.js";
import { gated } from "../support/gate.js";
import { APPLY, ok, said } from "../support/terraform.js";
import { PLATFORM, providerBinary, ROOT, scratchDir, TEST_ENV } from "../support/tools.js";

const STACKS = ["orders", "billing", "sandbox"];

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** Each engine looks for `hashicorp/local` under its own registry's name. */
function withMirror() {
  const mirror = scratchDir();
  const installed = dirname(providerBinary("local", "2.9.0"));
  for (const host of ["registry.terraform.io", "registry.opentofu.org"])
    link(installed, join(mirror, host, "hashicorp/local/2.9.0", PLATFORM));
  return { TF_CLI_ARGS_init: `-plugin-dir=${mirror}` };
}

const modules = (program, folder, address) => async (root) => {
  const env = { ...withMirror(), TG_TF_PATH: "tofu", TG_NON_INTERACTIVE: "true", TG_NO_COLOR: "true" };
  const dirOf = (stack) => join(root, folder, stack);
  for (const stack of STACKS) {
    ok(await run(dirOf(stack), program, ["init"], env));
    ok(await run(dirOf(stack), program, APPLY, env));
  }
  const exec = (stack, args, ...options) => spandrel(dirOf(stack), ["exec", ...options, "--", program, ...args], env);
  return {
    env,
    out: join(root, folder, "out"),
    addressIn: () => address,
    apply: (stack, edition, allowed?) =>
      exec(stack, [...APPLY, `-var=edition=${edition}`], ...(allowed ? ["--allow", allowed] : [])),
    destroy: (stack) => exec(stack, ["destroy", "-auto-approve"]),
  };
};

async function pulumiProject(root) {
  const dir = join(root, "pulumi");
  const env = { ...TEST_ENV, PULUMI_HOME: scratchDir(), PULUMI_BACKEND_URL: `file://${scratchDir()}` };
  ok(await spandrel(dir, ["install"], env));
  // What `npm install` would make of its package.json.
  link(join(ROOT, "node_modules/@pulumi/pulumi"), join(dir, "node_modules/@pulumi/pulumi"));
  link(join(dir, "sdks/local"), join(dir, "node_modules/@pulumi/local"));
  const require = createRequire(join(dir, "index.js"));
  const program = async () => {
    delete require.cache[require.resolve("./index.js")];
    require("./index.js");
  };
  for (const stack of STACKS) {
    ok(await run(dir, "pulumi", ["stack", "init", stack], env));
    const first = await runPulumi(["up", "--yes", "--skip-preview"], { cwd: dir, env, program });
    expect(first.status, first.text).toBe(0);
  }
  return {
    env,
    out: join(dir, "out"),
    addressIn: (stack) =>
      `urn:pulumi:${stack}::team::team:index:Store$local:index/sensitiveFile:SensitiveFile::store-records`,
    apply: (stack, edition, allowed?) =>
      gated({ dir, env }, ["up", "--yes", "--stack", stack, "--config", `edition=${edition}`], program, {
        allow: allowed ? [allowed] : [],
      }),
    destroy: (stack) => gated({ dir, env }, ["destroy", "--yes", "--stack", stack]),
  };
}

const IN_MODULE = "module.store.local_sensitive_file.records";

test.each([
  ["OpenTofu", modules("tofu", "terraform", IN_MODULE)],
  ["Terraform", modules("terraform", "terraform", IN_MODULE)],
  ["Terragrunt", modules("terragrunt", "terragrunt", "local_sensitive_file.records")],
  ["Pulumi", pulumiProject],
])("under %s a policy warns, then denies, with one exemption and one allowed delete", async (_, setUp) => {
  const root = scratchDir();
  cpSync(join(ROOT, "examples/team"), root, { recursive: true });
  const policy = join(root, "spandrel.yaml");
  const { env, out, addressIn, apply, destroy } = await setUp(root);
  const expectEditions = (...editions) =>
    expect(snapshot(out)).toEqual(
      Object.fromEntries(
        STACKS.flatMap((stack, index) => [
          [stack, ""],
          [`${stack}/records-${editions[index]}`, "confidential"],
          [`${stack}/settings`, `records-${editions[index]}`],
        ]),
      ),
    );

  // The stacks were applied without `exec`, and are older than the policy.
  expectEditions(1, 1, 1);
  expect(ok(await spandrel(root, ["rules", "check"], env)).stdout).toMatch(/^ok \d rules checked/m);

  // `warn` stops nothing.
  const warned = said(ok(await apply("billing", 2)));
  expect(warned).not.toContain("is not installed");
  expect(warned).toContain(`${addressIn("billing")}: Warned of by a rule`);
  expect(warned).toContain(`the rule at ${policy}:4 would stop this run`);
  expectEditions(1, 2, 1);

  // `deny` holds in a stack with no file of its own, and in one that has a file.
  writeFileSync(policy, readFileSync(policy, "utf8").replace("then: warn", "then: deny"));
  const denied = await apply("orders", 3);
  const destroyed = await destroy("billing");
  for (const [stack, ran] of Object.entries({ orders: denied, billing: destroyed })) {
    expect(ran.status, said(ran)).toBe(1);
    expect(said(ran)).toContain(`denied: ${addressIn(stack)}`);
    expect(said(ran)).toContain("Because: It holds a team's records.");
    expect(said(ran)).not.toContain("confidential");
  }
  expect(said(denied)).toMatch(/`filename` goes from ".*records-1" to ".*records-3"/);
  expectEditions(1, 2, 1);

  // The exemption names the rule that it overrules.
  const exempt = said(ok(await apply("sandbox", 3)));
  expect(exempt).toContain(`overrules the inherited rule at ${policy}:4 (deny) for this object. Because: The sandbox`);
  expectEditions(1, 2, 3);

  // What the denial printed allows that one delete, for one run.
  const [, pattern] = said(denied).match(/spandrel exec --allow '?([^\s']+)'? -- /);
  expect(pattern).toBe(addressIn("orders"));
  expect(said(ok(await apply("orders", 3, pattern)))).toContain(`${pattern}: Allowed`);
  expect((await apply("orders", 4)).status).toBe(1);
  expectEditions(3, 2, 3);
});
