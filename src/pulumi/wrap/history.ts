// All that a wrapper remembers between the engine's calls. It lasts as long as the process, which is one run.
import type { Origin } from "../protocol/delete-sequence.js";
import type { DiffResult } from "./diff.js";
import type { Edit } from "./edit.js";

/** Why the engine calls `Diff`. It does not say: only the calls before it tell. */
export type Purpose = "change" | "dependent" | "comparison";

/** An object that the state will list when this run ends. Its properties are a `Struct`'s bytes. */
export interface Listed {
  readonly urn: string;
  readonly id: string;
  readonly inputs: Uint8Array;
  readonly outputs: Uint8Array;
  readonly origin: Origin;
}

/** What the engine has asked about one URN. */
export interface Calls {
  read?: "import" | "refresh";
  /** The first `Check`. Its `olds` are empty for a create, and under `--replace`. */
  check?: { readonly olds: Uint8Array; readonly response: Buffer };
  /** The `Diff` that followed it, with the result if the wrapper had a say. */
  diff?: { readonly request: Buffer; readonly result: DiffResult | undefined };
  /** The engine has checked it a second time, as it does once it has decided to replace. */
  isReplaced?: boolean;
  /** Whether a delete must not take its survivor along. */
  isProtected?: boolean;
  /** Unset from the moment at which the engine decides to replace the object, until its successor is created. */
  survivor?: Listed | undefined;
}

export class History {
  readonly #byUrn = new Map<string, Calls>();
  /** The `identityOf` each replaced object whose delete is left out. After an alias, its `Delete` has the old URN. */
  readonly forgotten = new Set<string>();

  of(urn: string): Calls {
    const calls = this.#byUrn.get(urn) ?? {};
    this.#byUrn.set(urn, calls);
    return calls;
  }

  /** The URNs that are replaced with no `Diff`, each with the inputs that its old object is stored with. */
  replacedUndiffed(): [urn: string, oldInputs: Uint8Array][] {
    return [...this.#byUrn].flatMap(([urn, { check, diff, isReplaced }]) =>
      check && isReplaced && !diff ? [[urn, check.olds]] : [],
    );
  }

  survivors(): Listed[] {
    return [...this.#byUrn.values()].flatMap(({ survivor, isProtected }) => (isProtected && survivor) || []);
  }

  purposeOfDiff({ urn, hasUnknownInput }: Edit): Purpose {
    const { check, read } = this.of(urn);
    if (check) return read === "import" ? "comparison" : "change";
    // Only calculateDependentReplacements in pkg/resource/deploy/step_generator.go asks with unknowns and no check.
    return hasUnknownInput ? "dependent" : read === "refresh" ? "comparison" : "change";
  }
}
