import { pluginsOf } from "../../layout/pulumi-file.js";
import { isPending } from "../../project/files/changes.js";
import type { Project } from "../../project/files/project.js";
import { isWrapper } from "../../project/wrap/entries.js";
import { type Copies, chooseCopy, findCopies } from "../../project/wrap/search.js";
import { wrapperLaunchers } from "../../project/wrap/wrap.js";
import { type Diagnostic, ok, problem } from "./tools.js";

/** Which copies a wrapper may run, for a person to read. */
export const describeCopies = ({ list }: Copies): string =>
  list.map(({ folder, version }) => version ?? `the one in ${folder}`).join(", ");

export async function* examineWrapper({ dir, pulumi }: Project, name: string): AsyncGenerator<Diagnostic> {
  const entries = pluginsOf(pulumi).filter((entry) => entry.name === name);
  const wrappers = entries.filter(isWrapper);
  if (wrappers.flatMap((entry) => wrapperLaunchers(dir, entry)).some((change) => isPending(dir, change))) {
    yield problem(
      `the wrapper of ${name} is missing, damaged, or for another Node.js or Spandrel. Run \`spandrel install\`.`,
    );
  }
  if (!entries.slice(0, wrappers.length).every(isWrapper) || wrappers.every(({ version }) => version)) {
    yield problem(
      `${pulumi.name} lets Pulumi run ${name} without the wrapper. Run \`spandrel unwrap ${name}\`, and wrap it again.`,
    );
  }
  const copies = findCopies(dir, pulumi, name);
  for (const { version } of wrappers) chooseCopy(copies, version);
  yield ok(`${name} is wrapped (${describeCopies(copies)})`);
}
