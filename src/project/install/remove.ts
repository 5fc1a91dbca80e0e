import { specOf } from "../files/config.js";
import { withoutProvider } from "../files/config-edit.js";
import type { Project } from "../files/project.js";
import { type Plan, planChanges } from "./install.js";

/** Needs no provider binary, so it works on one that is broken or gone. */
export async function planRemove(project: Project, name: string): Promise<Plan> {
  specOf(project.config, name);
  return planChanges(project, withoutProvider(project.config, name), { providers: [], removed: [name] });
}
