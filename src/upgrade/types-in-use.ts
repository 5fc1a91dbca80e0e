// The types that a state holds, to leave the others out of a comparison.
import * as z from "zod/mini";
import { parseJson } from "../check/json-input.js";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { projectPackage } from "../projection/package.js";
import { packageOf } from "../pulumi/preview/preview.js";
import { parseExport } from "../pulumi/state/export.js";
import { readLargeText } from "../schema/dump-file.js";
import type { ProviderSchema } from "../schema/model.js";
import type { Change } from "./change.js";

/** Whether a change is to one of them. The provider's configuration is always in use. */
export type InUse = (change: Pick<Change, "kind" | "type">) => boolean;

export const inUseOf =
  (resources: ReadonlySet<string>, dataSources: ReadonlySet<string> = new Set()): InUse =>
  ({ kind, type }) =>
    kind === "provider" || (kind === "resource" ? resources : dataSources).has(type);

const terraformState = z.object({ resources: z.array(z.object({ mode: z.string(), type: z.string() })) });

/** From a Terraform state or a Pulumi stack export. The latter records no data sources. */
export async function readTypesInUse(path: string, schema: ProviderSchema): Promise<InUse> {
  const refusal = (cause: string): UserError =>
    new UserError(
      `${path} is not a state: ${cause}.\n  Write one with \`pulumi stack export\` or \`tofu state pull\`.`,
    );
  const text = await readLargeText(path, refusal).catch((error: unknown) => {
    throw codeOf(error) === undefined ? error : new UserError(`cannot read ${path}: ${messageOf(error)}`);
  });
  const json = parseJson(text);
  if (json === undefined) throw refusal("it is not JSON, or is cut short");
  const stored = terraformState.safeParse(json).data?.resources;
  if (!stored && !(json instanceof Object && "deployment" in json)) throw refusal("it lists no resources");

  const ofMode = (mode: string): string[] => (stored ?? []).flatMap((each) => (each.mode === mode ? each.type : []));
  const tokens = stored ? [] : parseExport(text, path).map(({ type }) => type);
  const bridged = [...new Set(tokens.map(packageOf))].flatMap((name) => {
    const { resources } = projectPackage({ name, version: "", schema });
    return tokens.flatMap((token) => resources.get(token)?.type ?? []);
  });
  const [resources, dataSources] = [new Set([...ofMode("managed"), ...bridged]), new Set(ofMode("data"))];
  // Otherwise the wrong file would read as "No changes".
  if (
    !schema.resources.names.some((type) => resources.has(type)) &&
    !schema.dataSources.names.some((type) => dataSources.has(type))
  )
    throw new UserError(`${path} holds no resource of this provider, under Terraform or bridged by Spandrel.`);
  return inUseOf(resources, dataSources);
}
