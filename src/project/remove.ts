import { specOf } from "./config.js";
import { withoutProvider } from "./config-edit.js";
import { type Plan, planChanges } from "./install.js";
import type { Project } from "./project.js";

/** Needs no provider binary, so it works on one that is broken or gone. */
export async function planRemove(project: Project, name: string): Promise<Plan> {
  specOf(project.config, name);
  return planChanges(project, withoutProvider(project.config, name), { providers: [], removed: [name] });
}
