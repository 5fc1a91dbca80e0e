import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { matchesGlob } from "../../schema/glob.js";
import type { ProviderSchema } from "../../schema/model.js";
import type { ProviderSpec } from "../files/config.js";

/** Refuses a glob that matches nothing, which would otherwise give a smaller SDK than was meant. */
export function checkOnly(
  { name, only }: Pick<ProviderSpec, "name" | "only">,
  version: string,
  schema: ProviderSchema,
): void {
  const types = [...schema.resources.names, ...schema.dataSources.names, ...schema.functions.names];
  const idle = only.find((glob) => !types.some((type) => matchesGlob(glob, type)));
  if (idle === undefined) return;
  const guess = didYouMean(idle, types) || didYouMean(`${name}_${idle}`, types);
  const example =
    types.length > 0 ? ` It takes Terraform names, such as \`${types[0]}\`, with \`*\` as a wildcard.` : "";
  throw new UserError(`\`only\` has \`${idle}\`, which matches nothing in ${name} ${version}.${guess || example}`);
}
