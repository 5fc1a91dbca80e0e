// `init --guard`, for every stack from a folder down.
import { UserError } from "../../errors/user-error.js";
import { foldersDownFrom, realPath } from "../../files/tree.js";
import { isPulumiProject } from "../../layout/workspace.js";
import { findRuleSet } from "../../rules/find.js";
import { rootModulesFrom } from "../doctor/root-modules.js";
import { type Guarded, writeGuard } from "./guard.js";
import { type Initialized, init } from "./init.js";

export type TreeEvent = { readonly dir: string } & (
  | { readonly kind: "initialized"; readonly result: Initialized }
  | { readonly kind: "guarded"; readonly result: Guarded }
  | { readonly kind: "failed"; readonly message: string }
);

/** A stack below `start` gets a spandrel.yaml only if none holds there. One that fails does not stop the others. */
export async function* initTree(start: string, stack: string | undefined): AsyncGenerator<TreeEvent> {
  const top = realPath(start);
  const roots = rootModulesFrom(top);
  const projects = [...foldersDownFrom(top).keys()].filter(isPulumiProject);
  if (roots.length + projects.length === 0)
    throw new UserError(`there is no root module, Terragrunt unit or Pulumi project in ${top} or below it.`);
  if (stack !== undefined && projects.length === 0)
    throw new UserError("`--stack` is for a Pulumi project. To read another workspace, set TF_WORKSPACE.");

  for (const dir of new Set([...roots.map((root) => root.dir), ...projects])) {
    const root = roots.find((each) => each.dir === dir);
    const attempt = async (step: () => Promise<TreeEvent[]>): Promise<TreeEvent[]> =>
      step().catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        return [{ dir, kind: "failed", message: error.message }];
      });
    const first = await attempt(async () => {
      const { files } = await findRuleSet(dir, { engine: root ? "terraform" : "pulumi" });
      const isDue = files.length === 0 || (dir === top && !root?.isUnit);
      return isDue ? [{ dir, kind: "initialized", result: await init(dir, root ? undefined : stack) }] : [];
    });
    yield* first;
    if (root && (root.isUnit || first[0]?.kind !== "failed"))
      yield* await attempt(async () => [{ dir, kind: "guarded", result: await writeGuard(root) }]);
  }
}
