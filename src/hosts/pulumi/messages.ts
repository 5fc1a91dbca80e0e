import { UserError } from "../../errors/user-error.js";
import { explainBoth, NoWayForward } from "../../lifecycle/deferral.js";
import { type Diagnostic, DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { toPropertyPath } from "../../projection/paths.js";
import type { PropertyValue } from "../../projection/property-value.js";
import type { ObjectShape } from "../../projection/shape.js";
import { formatPath, type Path } from "../../values/path.js";

/** A name or a dotted path as providers write them: in quotes, or told from a word by its underscores. */
const MENTION = /(?<=["`])[a-z][a-z0-9]*(?:\.[a-z0-9_]+)*(?=["`])|\b[a-z][a-z0-9]*_[a-z0-9_]+(?:\.[a-z0-9_]+)*/g;

/** Puts what a provider says into the names that one program uses. */
export class Phrasebook {
  /** `inputs` are the program's, newest first. */
  constructor(
    private readonly shape: ObjectShape,
    private readonly inputs: readonly PropertyValue[],
  ) {}

  path(path: Path): string {
    return formatPath(toPropertyPath(this.shape, path, this.inputs));
  }

  /** The provider's words stay as they are, so that they can be searched for; a note translates the names in them. */
  diagnostic({ path, summary, detail }: Diagnostic): string {
    const subject = this.path(path);
    const text = [summary.trim(), detail.trim()].filter((part) => part !== "").join(": ");
    const notes = [...new Set(text.match(MENTION))].flatMap((mention) => {
      const steps = mention.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step));
      const name = this.shape.forms.has(String(steps[0])) ? this.path(steps) : mention;
      return name === mention || name === subject ? [] : [`${mention} is \`${name}\``];
    });
    return `${subject && `${subject}: `}${text}${notes.length > 0 ? ` (In this program, ${notes.join(", ")}.)` : ""}`;
  }

  /** The same failure in the program's names. */
  error<E>(error: E): E | UserError {
    if (error instanceof DiagnosticsError)
      return new UserError(error.diagnostics.map((one) => this.diagnostic(one)).join("\n"));
    if (error instanceof NoWayForward)
      return new UserError(explainBoth(this.error(error.update).message, this.error(error.create).message));
    return error;
  }
}
