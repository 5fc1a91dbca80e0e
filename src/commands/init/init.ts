// A folder's first rules, and what they guard. It prints nothing, and writes only a spandrel.yaml that is not there.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../layout/names.js";
import type { RuleReason } from "../../lifecycle/reason.js";
import { decide } from "../../policy/decide.js";
import { ofKind } from "../../policy/reasons.js";
import { findRuleSet } from "../../rules/find.js";
import { addRuleFile, finishLoading, openRuleFile, startLoading } from "../../rules/load.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { emptyFile } from "../../yaml/text.js";
import type { Folder, Stored } from "./folder.js";
import { pulumiFolder } from "./pulumi.js";
import { terraformFolder } from "./terraform.js";

const DATA_PACK = "spandrel/packs/never-delete-data.yaml";

/** The SQL pack is left to the user, since it deletes. protect-data.yaml denies nothing that the first does not. */
const PACKS = [
  { name: DATA_PACK, providers: ["aws", "azurerm", "google"] },
  { name: "spandrel/packs/azapi-api-version.yaml", providers: ["azapi"] },
];

export interface DataHolder {
  readonly address: string;
  /** Whether a delete of it would be stopped or left out. */
  readonly isGuarded: boolean;
  /** What decides that, if any rule does. */
  readonly reason: RuleReason | undefined;
}

export interface Initialized {
  readonly engine: Folder["engine"];
  readonly providers: readonly string[];
  /** The packs that fit and that no rule file included. */
  readonly packs: readonly string[];
  /** The file that was written, or else the one that holds here already. */
  readonly file: string;
  readonly isWritten: boolean;
  /** Undefined if the state could not be read. A warning then says why. */
  readonly holders: readonly DataHolder[] | undefined;
  readonly warnings: readonly string[];
}

export const includeOf = (packs: readonly string[]): string =>
  `include:\n${packs.map((name) => `  - ${name}\n`).join("")}`;

const firstFile = (
  packs: readonly string[],
): string => `# What may be deleted here, and what may not. \`spandrel rules check\` checks this file.
${packs.length > 0 ? includeOf(packs) : ""}
# A rule here comes before those that are included.
# rules:
#   - resource: postgresql_database
#     then: deny
#     because: It holds the orders.
`;

/** The pack is also the list of what holds data. */
async function dataRules(): Promise<RuleSet> {
  const loading = startLoading();
  await addRuleFile(loading, ".", { data: { include: DATA_PACK }, file: emptyFile(CONFIG_FILE), lineOf: () => 1 }, 0);
  return finishLoading(loading);
}

function holdersIn({ deletes, workspace }: Stored, data: RuleSet, { rules }: RuleSet): DataHolder[] {
  return deletes.flatMap((change) => {
    const { kind, reasons } = decide({ rules, workspace }, change);
    const isGuarded = kind === "deny" || kind === "forget";
    if (decide({ rules: data.rules, workspace }, change).kind !== "deny") return [];
    const reason = ofKind(reasons, "deny", "forget", "unknown", "failed", "lifted", "warn").at(-1);
    return { address: change.address, isGuarded, reason };
  });
}

export async function init(dir: string, stack: string | undefined): Promise<Initialized> {
  const folder = pulumiFolder(dir, stack) ?? terraformFolder(dir, process.env);
  if (!folder)
    throw new UserError(
      `${dir} has no .tf or .tofu file, terragrunt.hcl or Pulumi.yaml. Run this in a stack's folder.`,
    );
  const { engine } = folder;
  if (stack !== undefined && engine !== "pulumi")
    throw new UserError("`--stack` is for a Pulumi project. To read another workspace, set TF_WORKSPACE.");
  const findRules = (): Promise<RuleSet> =>
    findRuleSet(folder.copy ?? dir, { engine: engine === "pulumi" ? engine : "terraform" });
  const [before, data] = [await findRules(), await dataRules()];

  const warnings: string[] = [];
  const stored = await folder.readState([data, before]).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    warnings.push(`the state was not read, so what holds data is not listed: ${error.message}`);
    return undefined;
  });
  const types = stored?.deletes.map(({ type, terraform }) => terraform?.type ?? type) ?? [];
  const providers = new Set([...folder.providers, ...types.map((type) => type.split(/[_:]/)[0] ?? "")]);
  providers.delete("terraform");
  const packs = PACKS.filter((pack) => pack.providers.some((name) => providers.has(name)))
    .map(({ name }) => name)
    .filter((name) => !before.rules.some(({ file }) => file === name));

  // A new file would hide one above it that is not inherited, and so switch its rules off.
  const [nearest] = before.files;
  const mayAdd = (path: string): boolean => dirname(path) !== dir && openRuleFile(path).data.inherited === true;
  const isWritten = nearest === undefined || (packs.length > 0 && mayAdd(nearest));
  const file = nearest === undefined || isWritten ? join(dir, CONFIG_FILE) : nearest;
  if (isWritten) writeFileSync(file, firstFile(packs), { flag: "wx" });

  const after = isWritten ? await findRules() : before;
  warnings.push(...(stored?.warnings ?? []), ...after.warnings);
  const holders = stored && holdersIn(stored, data, after);
  return { engine, providers: [...providers].sort(), packs, file, isWritten, holders, warnings };
}
