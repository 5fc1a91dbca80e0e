import type { ResourceChange } from "../../policy/model.js";
import type { RuleSet } from "../../rules/rule-set.js";

/** What a state holds, each object as the delete that the rules would be asked about. */
export interface Stored {
  readonly workspace: string | undefined;
  readonly deletes: readonly (ResourceChange & { readonly address: string })[];
  readonly warnings: readonly string[];
}

/** A root module or a Pulumi project, as `init` sees it. */
export interface Folder {
  readonly engine: "tofu" | "terraform" | "terragrunt" | "pulumi";
  /** Where the engine runs, if that is elsewhere: Terragrunt's copy of the module, which may bring a rule file. */
  readonly copy?: string;
  /** The providers that its files name, by the first word of their Terraform types where that is known. */
  readonly providers: readonly string[];
  /** Those that its state names, where that can be known even if `readState` fails. */
  storedProviders?(): Promise<string[]>;
  /** `wanted` has the rules that will be held against it. It throws a `UserError` if the state cannot be had. */
  readState(wanted: readonly RuleSet[]): Promise<Stored>;
}
