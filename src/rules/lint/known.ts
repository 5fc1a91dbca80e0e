// What a host knows of a project's resource types, and what the lints say.
import { nearMiss } from "../../errors/suggest.js";
import { matchesGlob } from "../../schema/glob.js";
import type { ProviderSchema } from "../../schema/model.js";
import type { Rule } from "../rule.js";

/** Something wrong at one line of a rule. */
export interface RuleDiagnostic {
  readonly line: number;
  readonly text: string;
  /** What it is to a run. Without one, only `rules check` reports it. */
  readonly severity?: "error" | "warning" | undefined;
}

/** What one source knows of the resources that a project can have. It need not know of every provider. */
export interface Known {
  readonly engine?: "terraform" | "pulumi";
  readonly schemas?: readonly ProviderSchema[];
  /** Types without a Terraform schema: a wrapped plugin's tokens, and the Terraform types that it maps to them. */
  readonly types?: readonly string[];
  /** The Pulumi packages that Spandrel bridges: the names under `providers`. */
  readonly bridged?: readonly string[];
  /** What is wrong with a rule as far as `types` go. To a run each is an error, unless it says otherwise. */
  diagnostics?(rule: Rule): RuleDiagnostic[];
}

/** The part of a type or a token that names its provider. */
export const providerOf = (type: string): string => type.split(/[_:]/, 1)[0] ?? "";

/** Whether a rule is written for this folder alone. Any other may be meant for providers and engines elsewhere. */
export const isOwn = ({ included, depth }: Rule): boolean => !included && depth === 0;

export function remembered<Key, Result>(results: Map<Key, Result>, key: Key, compute: () => Result): Result {
  if (!results.has(key)) results.set(key, compute());
  return results.get(key) as Result;
}

/** Resource types, for many look-ups. Each pattern is held against the names once. */
export class TypeNames {
  readonly all: ReadonlySet<string>;
  readonly byProvider = new Map<string, string[]>();
  readonly #matching = new Map<string, string[]>();
  readonly #nearest = new Map<string, string | undefined>();

  constructor(names: Iterable<string>) {
    this.all = new Set(names);
    for (const name of this.all) remembered(this.byProvider, providerOf(name), () => []).push(name);
  }

  matching(pattern: string): readonly string[] {
    if (!pattern.includes("*")) return this.all.has(pattern) ? [pattern] : [];
    return remembered(this.#matching, pattern, () => [...this.all].filter((name) => matchesGlob(pattern, name)));
  }

  nearest(name: string): string | undefined {
    return remembered(this.#nearest, name, () => nearMiss(name, this.all));
  }
}

/** All that some sources know, put together. */
export interface Context extends Required<Omit<Known, "engine" | "types">> {
  readonly engines: ReadonlySet<Known["engine"]>;
  readonly names: TypeNames;
}

export function contextOf(sources: readonly Known[]): Context {
  const schemas = sources.flatMap((source) => source.schemas ?? []);
  const types = sources.flatMap((source) => source.types ?? []);
  return {
    engines: new Set(sources.flatMap(({ engine }) => engine ?? [])),
    schemas,
    names: new TypeNames([...schemas.flatMap(({ resources }) => resources.names), ...types]),
    bridged: sources.flatMap((source) => source.bridged ?? []),
    diagnostics: (rule) => sources.flatMap((source) => source.diagnostics?.(rule) ?? []),
  };
}
