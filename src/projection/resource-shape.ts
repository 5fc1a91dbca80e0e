import { type Block, isConfigurable } from "../schema/model.js";
import type { Form, NameTree } from "./kept-names.js";
import { camelCase, firstFree } from "./names.js";
import { type ObjectShape, objectShape, type Property } from "./shape.js";

/** Whether Spandrel makes up the `name` of a resource whose program gives none. */
export function generatesName(block: Block): boolean {
  const name = block.fields.get("name");
  return name?.required === true && name.type.kind === "string";
}

/** The names of the fields that Pulumi reserves on a resource. An `id` that is only an output is the Pulumi ID. */
function reservedForms(block: Block, provider: string, noun: string): Map<string, readonly Form[]> {
  const prefix = provider.replaceAll("-", "_");
  const rename = (...candidates: string[]): Form[] => [
    { name: camelCase(firstFree(candidates, (name) => block.fields.has(name))) },
  ];
  const id = block.fields.get("id");
  const isPulumiId = id?.type.kind === "string" && !isConfigurable(id) && !id.sensitive;
  return new Map([
    ["id", isPulumiId ? [] : rename(`${noun}_id`, `${prefix}_${noun}_id`, "resource_id", `${prefix}_id`)],
    ["urn", rename(`${prefix}_urn`)],
    ["pulumi", rename("pulumi_info")],
  ]);
}

/** The shape of a resource of the package `provider`. `noun` is its Terraform type without the provider's prefix. */
export function resourceShape(block: Block, provider: string, noun: string, kept: NameTree | undefined): ObjectShape {
  const fields = new Map(kept?.fields);
  for (const [name, forms] of reservedForms(block, provider, noun)) {
    if (!fields.get(name)?.forms) fields.set(name, { ...fields.get(name), forms });
  }
  const shape = objectShape(block, { fields });
  const name = generatesName(block) ? shape.forms.get("name")?.[0] : undefined;
  if (!name) return shape;
  const optional: Property = { ...name, input: "optional" };
  return {
    ...shape,
    properties: new Map(shape.properties).set(name.name, optional),
    forms: new Map(shape.forms).set("name", [optional]),
  };
}
