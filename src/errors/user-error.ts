/** A failure with a cause outside Spandrel. Its message is shown as it is, without a stack trace. */
export class UserError extends Error {
  override readonly name: string = "UserError";
}

/** The message of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The text to show for a failure: a stack trace is for bugs in Spandrel only. */
export function describeFailure(error: unknown): string {
  if (error instanceof UserError) return error.message;
  // A full disk or a read-only folder is not a bug, and Node's message names the call and the path.
  if (error instanceof Error && "syscall" in error) return error.message;
  return `internal error in Spandrel: ${error instanceof Error ? error.stack : String(error)}`;
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
