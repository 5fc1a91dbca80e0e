import { UserError } from "../../errors/user-error.js";
import { explainBoth, NoWayForward } from "../../lifecycle/deferral.js";
import { type Diagnostic, DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { isRuled, type Reason } from "../../lifecycle/reason.js";
import { explain, listed, type ValueFormat } from "../../policy/explain.js";
import { toPropertyPath } from "../../projection/paths.js";
import { isSecret, type PropertyValue, propertyAt } from "../../projection/property-value.js";
import type { ObjectShape } from "../../projection/shape.js";
import { fieldsAlong } from "../../schema/walk.js";
import { formatPath, type Path } from "../../values/path.js";

/** A name or a dotted path as providers write them: in quotes, or told from a word by its underscores. */
const MENTION = /(?<=["`])[a-z][a-z0-9]*(?:\.[a-z0-9_]+)*(?=["`])|\b[a-z][a-z0-9]*_[a-z0-9_]+(?:\.[a-z0-9_]+)*/g;

const passesSecret = (value: PropertyValue, [step, ...rest]: Path): boolean =>
  isSecret(value) || (step !== undefined && passesSecret(propertyAt(value, step), rest));

/** Puts what a provider says into the names that one program uses. */
export class ProgramNames {
  /** `inputs` are the program's, newest first. */
  constructor(
    private readonly shape: ObjectShape,
    private readonly inputs: readonly PropertyValue[],
  ) {}

  steps(path: Path): Path {
    return toPropertyPath(this.shape, path, this.inputs);
  }

  path(path: Path): string {
    return formatPath(this.steps(path));
  }

  /** A path as far as it may be shown: the keys of a secret map are as secret as its values. */
  showable(path: Path): Path {
    const fieldsTo = (length: number): number => fieldsAlong(this.shape.block, path.slice(0, length)).length;
    const isKey = (index: number): boolean =>
      typeof path[index] === "string" && fieldsTo(index + 1) === fieldsTo(index);
    const isHidden = (above: Path): boolean =>
      fieldsAlong(this.shape.block, above).some(({ sensitive }) => sensitive) ||
      this.inputs.some((input) => passesSecret(input, this.steps(above)));
    const end = path.findIndex((_, index) => isKey(index) && isHidden(path.slice(0, index)));
    return end < 0 ? path : path.slice(0, end);
  }

  listed(paths: readonly Path[]): string {
    return listed(paths, (path) => this.path(this.showable(path)));
  }

  explain(reason: Reason, values?: ValueFormat): string {
    return explain(reason, (path) => this.path(this.showable(path)), values);
  }

  /** The provider's words stay as they are, so that they can be searched for; a note translates the names in them. */
  diagnostic(diagnostic: Diagnostic): string {
    if (isRuled(diagnostic)) return this.explain(diagnostic.reason);
    const { path, summary, detail } = diagnostic;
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
