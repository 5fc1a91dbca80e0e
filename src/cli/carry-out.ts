import { note, print, styled } from "../process/terminal.js";
import { applyChanges } from "../project/files/changes.js";
import type { Project } from "../project/files/project.js";
import type { Plan } from "../project/install/install.js";

/** Writes a plan, then says what it did and what to run next. */
export function carryOut({ dir }: Project, { changes, providers, removed, nextSteps, notes }: Plan): void {
  applyChanges(dir, changes);
  for (const { spec, entry, previous } of providers) {
    const was = previous && previous.version !== entry.version ? `, was ${previous.version}` : "";
    print(styled("green", "Installed"), ` ${spec.name} ${entry.version} (${spec.path ?? spec.source}${was})`);
  }
  for (const name of removed) print(styled("yellow", "Removed"), ` ${name}`);
  for (const text of notes) note(text);
  if (nextSteps.length === 0) return;
  note(`\nNext, unless you already have${dir === process.cwd() ? "" : `, in ${dir}`}:`);
  for (const step of nextSteps) note("  ", styled("bold", step));
}
