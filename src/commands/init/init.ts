// A folder's first rules, and what they guard. It prints nothing, and writes only a spandrel.yaml that is not there.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../errors/user-error.js";
import { CONFIG_FILE } from "../../layout/names.js";
import { findRuleSet } from "../../rules/find.js";
import { providerOf } from "../../rules/lint/known.js";
import { addRuleFile, finishLoading, openRuleFile, startLoading } from "../../rules/load.js";
import type { RuleSet } from "../../rules/rule-set.js";
import { emptyFile } from "../../yaml/text.js";
import type { Folder } from "./folder.js";
import { type DataHolder, holdersIn } from "./holders.js";
import { pulumiFolder } from "./pulumi.js";
import { terraformFolder } from "./terraform.js";

export const DATA_PACK = "spandrel/packs/never-lose-data.yaml";
export const DELETE_PACK = "spandrel/packs/never-delete-data.yaml";
/** The SQL pack is left to the user, since it deletes. protect-data.yaml denies nothing that the data pack does not. */
const AZAPI_PACK = "spandrel/packs/azapi-api-version.yaml";

export interface Initialized {
  readonly engine: Folder["engine"];
  readonly providers: readonly string[];
  /** The packs that fit and that no rule file included. */
  readonly packs: readonly string[];
  /** The rules have never-delete-data.yaml, and not the pack that includes it. */
  readonly stopsOnlyDeletes: boolean;
  /** The file that was written, or else the one that holds here already. */
  readonly file: string;
  readonly isWritten: boolean;
  /** Undefined if the state could not be read. A warning then says why. */
  readonly holders: readonly DataHolder[] | undefined;
  readonly warnings: readonly string[];
}

export const includeOf = (packs: readonly string[]): string =>
  `include:\n${packs.map((name) => `  - ${name}\n`).join("")}`;

const DATA_ENTRY = `  - file: ${DATA_PACK}
    # if: '!workspace.startsWith("pr-")' # exempts short-lived environments, by workspace or stack
    # only-warn: true # stops nothing, and says what it would stop
`;

const firstFile = (
  packs: readonly string[],
): string => `# What may be deleted here, and what may not. \`spandrel rules check\` checks this file.
include:
${packs.map((name) => (name === DATA_PACK ? DATA_ENTRY : `  - ${name}\n`)).join("")}
# A rule here comes before those that are included.
# rules:
#   - address: aws_instance.build
#     then: deny
#     because: Its disk holds the signing key.
`;

/** The packs are also the list of what holds data, and of the ways to lose it. */
async function packRules(pack: string): Promise<RuleSet> {
  const loading = startLoading();
  await addRuleFile(loading, ".", { data: { include: pack }, file: emptyFile(CONFIG_FILE), lineOf: () => 1 }, 0);
  return finishLoading(loading);
}

/** A pack's rules may be in its parts, which lie in a folder of its name. */
const hasPack = ({ rules }: RuleSet, pack: string): boolean =>
  rules.some(({ file }) => file === pack || file.startsWith(pack.replace(/\.yaml$/, "/")));

export async function init(dir: string, stack: string | undefined): Promise<Initialized> {
  const folder = pulumiFolder(dir, stack) ?? terraformFolder(dir, process.env);
  if (!folder)
    throw new UserError(
      `${dir} has no .tf or .tofu file, terragrunt.hcl or Pulumi.yaml. Run this in a stack's folder, or give \`--guard\` for all stacks below.`,
    );
  const { engine } = folder;
  if (stack !== undefined && engine !== "pulumi")
    throw new UserError("`--stack` is for a Pulumi project. To read another workspace, set TF_WORKSPACE.");
  const findRules = (): Promise<RuleSet> =>
    findRuleSet(folder.copy ?? dir, { engine: engine === "pulumi" ? engine : "terraform" });
  const [before, holding, losing] = [await findRules(), await packRules(DELETE_PACK), await packRules(DATA_PACK)];

  const warnings: string[] = [];
  const stored = await folder.readState([losing, before]).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    warnings.push(`the state was not read, so what holds data is not listed: ${error.message}`);
    return undefined;
  });
  const types = stored?.deletes.map(({ type, terraform }) => terraform?.type ?? type) ?? [];
  const providers = new Set([
    ...folder.providers,
    ...((await folder.storedProviders?.()) ?? []),
    ...types.filter((type) => !type.includes(":")).map(providerOf),
  ]);
  providers.delete("terraform");
  const stopsOnlyDeletes = hasPack(before, DELETE_PACK) && !hasPack(before, DATA_PACK);
  const fitting = [...(stopsOnlyDeletes ? [] : [DATA_PACK]), ...(providers.has("azapi") ? [AZAPI_PACK] : [])];
  const packs = fitting.filter((name) => !hasPack(before, name));

  // A new file would hide one above it that is not inherited, and so switch its rules off.
  const [nearest] = before.files;
  const mayAdd = (path: string): boolean => dirname(path) !== dir && openRuleFile(path).data.inherited === true;
  const isWritten = nearest === undefined || (packs.length > 0 && mayAdd(nearest));
  const file = nearest === undefined || isWritten ? join(dir, CONFIG_FILE) : nearest;
  if (isWritten) writeFileSync(file, firstFile(packs), { flag: "wx" });

  const after = isWritten ? await findRules() : before;
  warnings.push(...(stored?.warnings ?? []), ...after.warnings);
  const holders = stored && holdersIn(stored, { holding: holding.rules, losing: losing.rules, rules: after.rules });
  return { engine, providers: [...providers].sort(), packs, stopsOnlyDeletes, file, isWritten, holders, warnings };
}
