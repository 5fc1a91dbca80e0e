import { UserError } from "../errors/user-error.js";
import { formatPath, type Path } from "../values/path.js";

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail: string;
  /** In Terraform's names; empty when it concerns no one value. */
  readonly path: Path;
}

export interface Diagnosed {
  readonly diagnostics: readonly Diagnostic[];
}

/** Receives the warnings of a sequence of calls. */
export type Warn = (warning: Diagnostic) => void;

export const errorAt = (path: Path, summary: string, detail = ""): Diagnostic => ({
  severity: "error",
  summary,
  detail,
  path,
});

export const errorsIn = ({ diagnostics }: Diagnosed): Diagnostic[] =>
  diagnostics.filter(({ severity }) => severity === "error");

export function formatDiagnostic({ summary, detail, path }: Diagnostic): string {
  return [formatPath(path), summary.trim(), detail.trim()].filter((part) => part !== "").join(": ");
}

/** Errors about one resource or configuration. A host shows them in the names that its users know. */
export class DiagnosticsError extends UserError {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join("\n"));
  }
}

export function reportWarnings({ diagnostics }: Diagnosed, warn: Warn): void {
  for (const diagnostic of diagnostics) if (diagnostic.severity === "warning") warn(diagnostic);
}

/** Passes a response's warnings on, and throws its errors. */
export function checked<T extends Diagnosed>(response: T, warn: Warn): T {
  reportWarnings(response, warn);
  const errors = errorsIn(response);
  if (errors.length > 0) throw new DiagnosticsError(errors);
  return response;
}
