import { didYouMean } from "../errors/suggest.js";
import { itemType } from "../schema/compare-types.js";
import type { Block, Field, ProviderSchema } from "../schema/model.js";
import { innerBlock } from "../schema/walk.js";
import { type Place, parsePlace } from "./places.js";
import { objectShape } from "./shape.js";

function rootOf(schema: ProviderSchema, { kind, type }: Place): Block | string {
  if (kind === "provider") return schema.config;
  const [catalog, noun] = kind === "data" ? [schema.dataSources, "data source"] : [schema.resources, "resource"];
  const asData = schema.dataSources.names.includes(type) && ` For the data source, write \`data.${type}\`.`;
  return catalog.get(type)?.block ?? `there is no ${noun} \`${type}\`.${asData || didYouMean(type, catalog.names)}`;
}

/** Why a key under `shapes:` names nothing that can be shown as one item or as many, if it does not. */
export function whyUnprojectable(schema: ProviderSchema, key: string): string | undefined {
  const place = parsePlace(key);
  const root = rootOf(schema, place);
  if (typeof root === "string") return root;
  let block: Block | undefined = root;
  let field: Field | undefined;
  for (const step of place.path) {
    const owner = field?.name ?? (place.type || "the provider");
    field = block?.fields.get(step);
    if (!field) {
      const meant = (block && objectShape(block).properties.get(step)?.field.name) ?? step;
      return `${owner} has no \`${step}\`.${didYouMean(meant, [...(block?.fields.keys() ?? [])])}`;
    }
    block = innerBlock(field);
  }
  if (!field) return "that is a whole type. Name a property of it, as in `tls_cert_request.subject`.";
  const canFlip = itemType(field.type) !== field.type || field.type.kind === "object";
  return canFlip ? undefined : `\`${field.name}\` is not a block, an object, a list or a set.`;
}
