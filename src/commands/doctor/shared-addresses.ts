// An `address` in an inherited file is meant for one stack of many, so no run can tell that it matches in none.

import { resolve, sep } from "node:path";
import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { filesOfModule, moduleDirs, settingsIn } from "../../hcl/modules.js";
import { type Address, coversAddress } from "../../policy/address.js";
import { located } from "../../rules/read-rule.js";
import type { Rule } from "../../rules/rule.js";
import { TERRAGRUNT_CACHE } from "../../rules/terragrunt.js";
import { withoutKeys } from "../../terraform/plan/configuration.js";
import { nameOrAddress } from "../../text/urn.js";
import { pulumiFolder } from "../init/pulumi.js";
import { terraformFolder } from "../init/terraform.js";
import type { Stack } from "./stacks.js";

/** The addresses of a root module's blocks, which have no keys. A Pulumi program shows none until it is run. */
function blocksIn({ dir, engine }: Stack): Address[] {
  if (engine === "pulumi") return [];
  return [...moduleDirs(dir, resolve(dir, process.env.TF_DATA_DIR || ".terraform"))].flatMap(([key, folder]) => {
    const prefix = key === "" ? "" : `module.${key.replaceAll(".", ".module.")}.`;
    return settingsIn(filesOfModule(folder)).flatMap(({ path: [block, type, name] }) => {
      if (block === "module" && type) return `${prefix}module.${type}`;
      return block === "resource" && name ? `${prefix}${type}.${name}` : [];
    });
  });
}

/** Undefined if the state cannot be had. */
async function storedIn({ dir, engine }: Stack): Promise<Address[] | undefined> {
  const [home = dir] = dir.split(sep + TERRAGRUNT_CACHE + sep);
  try {
    const folder = engine === "pulumi" ? pulumiFolder(dir, undefined) : terraformFolder(home, process.env);
    return (await folder?.readState([]))?.deletes.map(({ address }) => address);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export interface Unmatched {
  readonly kind: "problem" | "note";
  readonly message: string;
}

/** States are read only for a pattern that the configurations do not settle, since that may take credentials. */
export async function unmatchedInAll(rules: readonly Rule[], stacks: readonly Stack[]): Promise<Unmatched[]> {
  const patterns = rules.flatMap(({ file, addresses }) => addresses.map((address) => ({ file, ...address })));
  const blocks = patterns.length > 0 ? [...new Set(stacks.flatMap(blocksIn))] : [];
  const isAmong = (addresses: readonly Address[], pattern: string): boolean =>
    addresses.some((address) => coversAddress(pattern, address));
  const open = patterns.filter(({ value }) => !isAmong(blocks, value));
  const states: (Address[] | undefined)[] = [];
  for (const stack of open.length > 0 ? stacks : []) states.push(await storedIn(stack));
  const stored = states.flatMap((addresses) => addresses ?? []);
  const storedBlocks = stored.map(withoutKeys);

  return open.flatMap(({ file, line, value }): Unmatched | [] => {
    // `x_db.a["eu"]` is taken at its word while the block `x_db.a` has no instances yet.
    const isToCome = isAmong(blocks, withoutKeys(value)) && !isAmong(storedBlocks, withoutKeys(value));
    if (isToCome || isAmong(stored, value)) return [];
    const names = [...blocks, ...stored].map(nameOrAddress);
    const isWhole = !states.includes(undefined);
    const where = isWhole ? "" : " whose state could be read";
    const text = `the address \`${value}\` matches nothing in any stack below${where}.${didYouMean(value, names)}`;
    return { kind: isWhole ? "problem" : "note", message: located(file, line, text) };
  });
}
