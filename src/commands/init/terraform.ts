import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { fileAt, moduleFileNames, settingsIn } from "../../hcl/modules.js";
import type { Setting } from "../../hcl/syntax.js";
import { isUnit } from "../../rules/terragrunt.js";
import { runAside } from "../../terraform/exec/aside.js";
import { likelyEngine, readLock, typeOf, workspaceOf } from "../../terraform/exec/installed.js";
import { pullState, readStateFile } from "../../terraform/exec/read-state.js";
import type { State } from "../../terraform/plan/state.js";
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

function storedIn(state: State | UserError, workspace: string): Stored {
  if (state instanceof UserError) throw state;
  const asDelete = { new: null, action: "delete", stage: "delete", changed: [], forcing: [] } as const;
  const current = state.objects.filter(({ isDeposed }) => !isDeposed);
  return {
    workspace,
    deletes: current.map(({ type, address, old }) => ({ type, address, old, ...asDelete })),
    warnings: [],
  };
}

/** `globals` lead the program to the folder. */
const pulledBy = (program: string, globals: string[], env: NodeJS.ProcessEnv): Promise<State | UserError> =>
  pullState(program, (words) => runAside({ program, args: [...globals, ...words, "-no-color"], env }));

/** A plain local state is read as it is, which needs no engine and no `init`. Any other is the engine's to fetch. */
async function readState(dir: string, engine: string, env: NodeJS.ProcessEnv): Promise<Stored> {
  const workspace = workspaceOf({ dir, env });
  const name = join(...(workspace === "default" ? [] : ["terraform.tfstate.d", workspace]), "terraform.tfstate");
  const isElsewhere =
    env.TF_ENCRYPTION ||
    settingsOf(dir).some(({ path }) => path[0] === "terraform" && /^(backend|cloud|encryption)$/.test(path[1] ?? ""));
  if (isElsewhere) return storedIn(await pulledBy(engine, [`-chdir=${dir}`], env), workspace);
  if (!existsSync(join(dir, name))) return { workspace, deletes: [], warnings: [] };
  return storedIn(await readStateFile(join(dir, name), name), workspace);
}

/** A file written before the module is fetched could replace the module's own, unseen. */
function terragruntUnit(dir: string, env: NodeJS.ProcessEnv): Folder {
  const [stack] = stacksIn(dir);
  if (!stack || moduleFileNames(stack.dir).length === 0)
    throw new UserError(
      `the module of this unit is not in ${join(dir, ".terragrunt-cache")}. Run \`terragrunt init\`.`,
    );
  return {
    engine: "terragrunt",
    copy: stack.dir,
    providers: providersIn(stack.dir),
    readState: async () =>
      storedIn(await pulledBy("terragrunt", ["--working-dir", dir], env), workspaceOf({ dir: stack.dir, env })),
  };
}

export function terraformFolder(dir: string, env: NodeJS.ProcessEnv): Folder | undefined {
  if (isUnit(dir)) return terragruntUnit(dir, env);
  const files = moduleFileNames(dir);
  if (files.length === 0) return undefined;
  const engine = files.some((name) => /\.tofu(\.json)?$/.test(name)) ? "tofu" : likelyEngine(dir, env);
  return { engine, providers: providersIn(dir), readState: () => readState(dir, engine, env) };
}
