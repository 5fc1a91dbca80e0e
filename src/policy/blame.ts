import { distinct, overlap, type Path } from "../values/path.js";

/** Which changes make a provider replace. It may name a path above or below the one that changed, or neither. */
export interface Blame {
  /** Changed paths at, above or below a forced one. */
  readonly causes: readonly Path[];
  /** Forced paths that nobody changed, such as computed ones. Any change may be behind them. */
  readonly unexplained: readonly Path[];
}

export function blame(forced: readonly Path[], changed: readonly Path[]): Blame {
  const isChanged = (path: Path): boolean => changed.some((other) => overlap(path, other));
  // SDKv2 (PlanResourceChange in helper/schema/grpc_provider.go) adds `id` to every replacement.
  const telling = forced.filter((path) => path.length !== 1 || path[0] !== "id" || isChanged(path));
  return {
    causes: changed.filter((path) => forced.some((other) => overlap(path, other))),
    unexplained: distinct((telling.length > 0 ? telling : forced).filter((path) => !isChanged(path))),
  };
}
