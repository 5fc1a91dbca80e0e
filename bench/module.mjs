// A root module under OpenTofu.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIRROR, toolPath } from "../scripts/tools/locations.mjs";
import { folderWith } from "./folder.mjs";
import { measure, spandrel } from "./measure.mjs";

/** The pack that `spandrel init` includes. */
export const DEFAULT_PACK = "spandrel/packs/never-lose-data.yaml";

const PLAN = ["plan", "-refresh=false", "-no-color"];
export const NO_CHANGES = /^No changes\./m;

/** `config` is in the JSON syntax. `rule` and `include` are in force only through `spandrel exec`. */
export function moduleWith(name, version, { config, rule = "", include, env } = {}) {
  const required_providers = { [name]: { source: `registry.terraform.io/hashicorp/${name}`, version } };
  const cwd = folderWith({
    "main.tf.json": JSON.stringify({ terraform: { required_providers }, ...config }),
    "spandrel.yaml": `rules: [${rule}]\n${include ? `include: ${include}\n` : ""}`,
  });
  const tofu = (args, options) => measure([toolPath("tofu"), ...args], { cwd, env, ...options });
  const exec = (args, options) => spandrel(["exec", "--", toolPath("tofu"), ...args], { cwd, env, ...options });
  return {
    tofu,
    exec,
    forgetState: () => rmSync(join(cwd, "terraform.tfstate"), { force: true }),
    init: () => tofu(["init", `-plugin-dir=${MIRROR}`]),
    unchanged: (options) => tofu(PLAN, { proof: NO_CHANGES, ...options }),
    unchangedThroughExec: () => exec(PLAN, { proof: NO_CHANGES }),

    /** Copies the one stored instance to every index of a `count`. */
    multiply(size) {
      const path = join(cwd, "terraform.tfstate");
      const state = JSON.parse(readFileSync(path, "utf8"));
      const [resource] = state.resources;
      resource.instances = Array.from({ length: size }, (_, index_key) => ({ ...resource.instances[0], index_key }));
      writeFileSync(path, JSON.stringify(state));
    },
  };
}
