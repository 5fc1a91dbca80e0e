import { UserError } from "../errors/user-error.js";
import { formatPath, type Path } from "./path.js";

/** A value that does not fit its type. The reason never quotes the value, which may be secret. */
export class ValueError extends UserError {
  constructor(
    readonly path: Path,
    readonly reason: string,
  ) {
    super(path.length > 0 ? `${formatPath(path)}: ${reason}` : reason);
  }
}
