// OpenTofu in a folder of its own, on the providers of the mirror.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderWith, run, spandrel } from "../support/cli.js";
import { MIRROR, toolPath } from "../support/tools.js";

/** `providers` gives the source and version of each. With `rules`, it runs through `spandrel exec`. Call this inside a test. */
export async function tofuWith(providers: Record<string, [source: string, version: string]>, env = {}, rules?: string) {
  const required = Object.entries(providers).map(
    ([name, [source, version]]) => `${name} = { source = "registry.terraform.io/${source}", version = "${version}" }`,
  );
  const dir = folderWith({ "providers.tf": `terraform {\nrequired_providers {\n${required.join("\n")}\n}\n}\n` });
  const init = await run(dir, toolPath("tofu"), ["init", `-plugin-dir=${MIRROR}`], env);
  if (init.status !== 0) throw new Error(init.stderr);
  if (rules) writeFileSync(join(dir, "spandrel.yaml"), rules);
  const start = (args, env) =>
    rules ? spandrel(dir, ["exec", "--", toolPath("tofu"), ...args], env) : run(dir, toolPath("tofu"), args, env);
  const tofu = {
    dir,
    write: (name, text) => writeFileSync(join(dir, name), text),
    stateText: () => readFileSync(join(dir, "terraform.tfstate"), "utf8"),

    /** Runs a command to its end, and gives its errors and the action that it planned for each address. */
    async run([command, ...args], extraEnv = {}) {
      const ran = await start([command, "-json", ...args], { ...env, ...extraEnv });
      const messages = ran.stdout
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line));
      const errors = messages.map(({ diagnostic }) => diagnostic).filter((found) => found?.severity === "error");
      if (ran.status !== 0 && (errors.length === 0 || ran.stderr.includes("panic")))
        throw new Error(`tofu ${command} failed:\n${ran.stderr.slice(0, 3000)}`);
      const changes = messages.filter(({ type }) => type === "planned_change").map(({ change }) => change);
      return { errors, actions: Object.fromEntries(changes.map(({ resource, action }) => [resource.addr, action])) };
    },

    /** The `change` of each address in a saved plan. */
    async changesIn(file) {
      const { stdout } = await run(dir, toolPath("tofu"), ["show", "-json", file], env);
      return new Map(JSON.parse(stdout).resource_changes?.map(({ address, change }) => [address, change]));
    },

    /** What OpenTofu would change in objects that it has just imported. `resources` gives each a type, then its lines. */
    async changedByImport(resources, ids) {
      const blocks = Object.entries(resources).map(
        ([name, [type, ...lines]]) =>
          `resource "${type}" "${name}" {\n${lines.join("\n")}\n}\nimport {\nto = ${type}.${name}\nid = "${ids[name]}"\n}\n`,
      );
      tofu.write("main.tf", blocks.join(""));
      const { errors, actions } = await tofu.run(["plan"]);
      if (errors.length > 0) throw new Error(JSON.stringify(errors, null, 2));
      const changes = Object.entries(actions).filter(([, action]) => action !== "import");
      return Object.fromEntries(changes.map(([address, action]) => [address.split(".")[1], action]));
    },
  };
  return tofu;
}
