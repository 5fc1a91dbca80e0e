import { specOf } from "../files/config.js";
import { withoutProvider } from "../files/config-edit.js";
import type { Project } from "../files/project.js";
import { type Plan, planChanges } from "./install.js";

/** Needs no provider binary, so it works on one that is broken or gone. */
export async function planRemove(project: Project, name: string): Promise<Plan> {
  const { config, lock } = project;
  const isOnlyLocked = lock.providers.has(name) && !config.providers.has(name);
  const file = isOnlyLocked ? config.file : withoutProvider(config, specOf(config, name).name);
  return planChanges(project, file, { providers: [], removed: [name] });
}
