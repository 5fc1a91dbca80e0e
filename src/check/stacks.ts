// The reports of several plans, taken as one.
import type { Report } from "./report.js";

interface OfStack {
  /** The stack's folder, from the working directory and with forward slashes. */
  readonly stack: string;
  /** The plan's file. */
  readonly plan: string;
}

export interface CheckedStack extends OfStack {
  readonly report: Report;
  /** The command that would import a forgotten object. */
  readonly engine: string;
}

/** The plan or the stack's rules could not be used, so nothing is known of it. */
export interface UncheckedStack extends OfStack {
  readonly error: string;
}

export type StackReport = CheckedStack | UncheckedStack;
