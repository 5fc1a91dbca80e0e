import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { parseJson, valueOfJson } from "../../check/json-input.js";
import { UserError } from "../../errors/user-error.js";
import { fileAt, moduleFileNames, settingsIn } from "../../hcl/modules.js";
import type { Setting } from "../../hcl/syntax.js";
import { TERRAGRUNT_FILES } from "../../rules/terragrunt.js";
import { readLargeText } from "../../schema/dump-file.js";
import { runAside } from "../../terraform/exec/aside.js";
import { likelyEngine, readLock, typeOf, workspaceOf } from "../../terraform/exec/installed.js";
import { readText } from "../../yaml/text.js";
import { stacksIn } from "../doctor/stacks.js";
import type { Folder, Stored } from "./folder.js";

const settingsOf = (dir: string): Setting[] => settingsIn(moduleFileNames(dir).map((name) => fileAt(join(dir, name))));

/** The lock has them all, but only after an `init`. Until then the local modules are followed. */
function providersIn(root: string): string[] {
  const names = [...readLock(root).keys()].map(typeOf);
  const dirs = new Set([realpathSync(root)]);
  for (const dir of dirs) {
    for (const { path, value } of settingsOf(dir)) {
      const [block, label = "", key] = path;
      if (block === "resource" || block === "provider") names.push(label.split("_")[0] ?? "");
      if (block === "terraform" && label === "required_providers" && key) names.push(key);
      const isLocal = block === "module" && key === "source" && value !== undefined && /^\.\.?\//.test(value);
      if (isLocal && existsSync(join(dir, value))) dirs.add(realpathSync(join(dir, value)));
    }
  }
  return names.map((name) => name.replace(/-beta$/, "")).filter((name) => name !== "" && name !== "terraform");
}

/** stateV4 in internal/states/statefile/version4.go. */
const stateJson = z.object({
  version: z.literal(4),
  resources: z.optional(
    z.array(
      z.object({
        module: z.optional(z.string()),
        mode: z.string(),
        type: z.string(),
        name: z.string(),
        instances: z.array(
          z.object({
            index_key: z.optional(z.union([z.string(), z.number()])),
            deposed: z.optional(z.string()),
            attributes: z.optional(z.unknown()),
          }),
        ),
      }),
    ),
  ),
});

function deletesIn(text: string, name: string): Stored["deletes"] {
  if (text.trim() === "") return [];
  const { data } = stateJson.safeParse(parseJson(text));
  if (!data) throw new UserError(`${name} is not a whole state of version 4.`);
  const managed = (data.resources ?? []).filter(({ mode }) => mode === "managed");
  return managed.flatMap(({ module, type, name, instances }) =>
    instances
      .filter(({ deposed }) => !deposed)
      .map(({ index_key: key, attributes }) => {
        const address = `${module ? `${module}.` : ""}${type}.${name}${key === undefined ? "" : `[${JSON.stringify(key)}]`}`;
        const old = valueOfJson(attributes);
        return { type, address, old, new: null, action: "delete", stage: "delete", changed: [], forcing: [] } as const;
      }),
  );
}

/** A plain local state is read as it is, which needs no engine and no `init`. Any other is the engine's to fetch. */
async function readState(dir: string, engine: string, env: NodeJS.ProcessEnv): Promise<Stored> {
  const dataDir = resolve(dir, env.TF_DATA_DIR || ".terraform");
  const workspace = env.TF_WORKSPACE || readText(join(dataDir, "environment"))?.text.trim() || "default";
  const name = join(...(workspace === "default" ? [] : ["terraform.tfstate.d", workspace]), "terraform.tfstate");
  const isElsewhere =
    env.TF_ENCRYPTION ||
    settingsOf(dir).some(({ path }) => path[0] === "terraform" && /^(backend|cloud|encryption)$/.test(path[1] ?? ""));
  if (!isElsewhere) {
    const refusal = (cause: string): UserError => new UserError(`cannot read ${name}: ${cause}.`);
    const text = existsSync(join(dir, name)) ? await readLargeText(join(dir, name), refusal) : "";
    return { workspace, deletes: deletesIn(text, name), warnings: [] };
  }
  return pullState(engine, [`-chdir=${dir}`, "state", "pull", "-no-color"], workspace, env);
}

async function pullState(engine: string, args: string[], workspace: string, env: NodeJS.ProcessEnv): Promise<Stored> {
  const { ok, stdout, stderr } = await runAside({ program: engine, args, env });
  if (!ok) throw new UserError(`\`${engine} state pull\` failed:\n${stderr.trim()}`);
  return { workspace, deletes: deletesIn(stdout, `the output of \`${engine} state pull\``), warnings: [] };
}

/** A file written before the module is fetched could replace the module's own, unseen. */
function terragruntUnit(dir: string, env: NodeJS.ProcessEnv): Folder {
  const [stack] = stacksIn(dir);
  if (!stack || moduleFileNames(stack.dir).length === 0)
    throw new UserError(
      `the module of this unit is not in ${join(dir, ".terragrunt-cache")}. Run \`terragrunt init\`.`,
    );
  const args = ["--working-dir", dir, "state", "pull"];
  return {
    engine: "terragrunt",
    copy: stack.dir,
    providers: providersIn(stack.dir),
    readState: () => pullState("terragrunt", args, workspaceOf({ dir: stack.dir, env }), env),
  };
}

export function terraformFolder(dir: string, env: NodeJS.ProcessEnv): Folder | undefined {
  if (TERRAGRUNT_FILES.some((name) => existsSync(join(dir, name)))) return terragruntUnit(dir, env);
  const files = moduleFileNames(dir);
  if (files.length === 0) return undefined;
  const engine = files.some((name) => /\.tofu(\.json)?$/.test(name)) ? "tofu" : likelyEngine(dir, env);
  return { engine, providers: providersIn(dir), readState: () => readState(dir, engine, env) };
}
