// A decision in words, with the program's names and none of its secrets.
import { redacted } from "../../check/redact.js";
import { UserError } from "../../errors/user-error.js";
import type { Reason } from "../../lifecycle/reason.js";
import { explain } from "../../policy/explain.js";
import { backstopFor } from "../gate/backstop.js";
import { secretPaths } from "../preview/properties.js";
import { howToGetPast, howToImport, type Occasion } from "../protocol/advice.js";
import type { Edit } from "./edit.js";
import { undiffedChange } from "./resource-change.js";

export interface Note {
  readonly level: "info" | "warn";
  readonly message: string;
}

const hidingSecrets = (edit: Edit): ReturnType<typeof redacted> =>
  redacted({
    change: { ...undiffedChange(edit), address: edit.urn },
    sensitive: edit.properties.flatMap((each) => secretPaths(each)),
    id: edit.id,
    cause: undefined,
    dependsOn: [],
  });

/** The gate is told. `showsValues` is false for a plugin that takes no secrets, since the engine then sends them unmarked. */
export function refusalOf(reasons: readonly Reason[], edit: Edit, showsValues: boolean, occasion: Occasion): UserError {
  backstopFor(edit.urn)?.refused(edit.urn, edit.type, reasons);
  const { path, values, id } = hidingSecrets(edit);
  const lines = reasons.map((reason) => explain(reason, path, showsValues ? values : undefined));
  return new UserError(
    [...lines, ...howToGetPast({ urn: edit.urn, type: edit.type, id }, reasons, occasion)].join("\n"),
  );
}

const isRoutine = (reason: Reason): boolean =>
  reason.kind === "keep" ? !reason.isCarried : ["replace", "ignore", "allow"].includes(reason.kind);

/** The gate is told too. */
export function notesOf(reasons: readonly Reason[], edit: Edit): Note[] {
  if (reasons.length === 0) return [];
  backstopFor(edit.urn)?.ruled(edit.urn, edit.type, reasons);
  const { path, id } = hidingSecrets(edit);
  return reasons
    .filter(({ kind }) => kind !== "forced")
    .map((reason) => ({
      level: isRoutine(reason) ? "info" : "warn",
      message: explain(reason, path) + (reason.kind === "forget" ? `\n${howToImport(edit.urn, edit.type, id)}` : ""),
    }));
}
