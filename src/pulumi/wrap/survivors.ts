// What the delete sequence asks a published plugin about the objects that the state goes on listing.
import { type DeleteRequest, StructSchema } from "../../gen/pulumi_pb.js";
import * as wire from "../../gen/wrap_pb.js";
import { type PropertyMap, reveal } from "../../projection/property-value.js";
import { decode, encode } from "../../rpc/codec.js";
import { parseUrn } from "../../text/urn.js";
import type { Survivor } from "../protocol/delete-sequence.js";
import { fromStruct } from "../protocol/struct.js";
import type { PublishedPlugin } from "../published/plugin.js";
import type { History, Listed } from "./history.js";
import { pluginDiffIn } from "./plugin-diff.js";

/** What Pulumi's Go bridge gives a resource that has no ID. */
const NO_ID = "missing ID";

const textsIn = (inputs: PropertyMap): string[] =>
  [...inputs].flatMap(([name, value]) => {
    const text = reveal(value);
    return typeof text === "string" && text !== "" && !name.startsWith("__") ? `${name}=${text}` : [];
  });

function naming(urn: string): { urn: string; name: string; type: string } {
  const { name, token } = parseUrn(urn);
  return { urn, name, type: token };
}

export class Survivors {
  readonly #texts = new WeakMap<Listed, ReadonlySet<string>>();

  constructor(
    private readonly plugin: PublishedPlugin,
    private readonly history: History,
  ) {}

  #ofType(urn: string): Listed[] {
    const { token } = parseUrn(urn);
    return this.history.survivors().filter((each) => each.urn.includes(token) && parseUrn(each.urn).token === token);
  }

  #textsOf(survivor: Listed): ReadonlySet<string> {
    const texts = this.#texts.get(survivor) ?? new Set(textsIn(fromStruct(decode(StructSchema, survivor.inputs))));
    this.#texts.set(survivor, texts);
    return texts;
  }

  /** Those of the same type with the same URN or ID, or that alone have one of its inputs, as after a rename. */
  near({ urn, id, oldInputs }: DeleteRequest): Survivor[] {
    const all = this.#ofType(urn);
    const sharing = textsIn(fromStruct(oldInputs)).map((text) => all.filter((each) => this.#textsOf(each).has(text)));
    const same = all.filter((each) => each.urn === urn || (each.id === id && id !== NO_ID));
    return [...new Set([...same, ...sharing.filter(({ length }) => length === 1).flat()])].map((each) =>
      this.#survivor(each),
    );
  }

  /** Whether a resource now has this very object: one provider gives both one ID, and nothing between them replaces. */
  async isHeld({ urn, id, properties, oldInputs }: DeleteRequest): Promise<boolean> {
    const stored = { olds: encode(StructSchema, properties ?? {}), oldInputs: encode(StructSchema, oldInputs ?? {}) };
    for (const survivor of this.#ofType(urn).filter((each) => each.id === id && id !== NO_ID)) {
      const request = encode(wire.DiffSchema, { ...naming(urn), id, ...stored, news: survivor.inputs });
      const diff = await this.plugin.call("Diff", request).then(pluginDiffIn, () => undefined);
      if (diff?.kind === "given" && diff.forced.length === 0) return true;
    }
    return false;
  }

  at(urn: string): Survivor | undefined {
    const { survivor } = this.history.of(urn);
    return survivor && this.#survivor(survivor);
  }

  async isGone({ urn, id, properties, oldInputs }: DeleteRequest): Promise<boolean> {
    const [outputs, inputs] = [encode(StructSchema, properties ?? {}), encode(StructSchema, oldInputs ?? {})];
    return (await this.#exists({ urn, id, inputs, outputs })) === false;
  }

  /** Undefined if the plugin cannot read it. */
  #exists({ urn, id, inputs, outputs }: Omit<Listed, "origin">): Promise<boolean | undefined> {
    const request = encode(wire.ReadSchema, { ...naming(urn), id, properties: outputs, inputs });
    return this.plugin.call("Read", request).then(
      (response) => decode(wire.CreatedSchema, response).id !== "",
      () => undefined,
    );
  }

  #survivor(listed: Listed): Survivor {
    const { urn, origin, inputs } = listed;
    const create = (): Buffer => encode(wire.CreateSchema, { ...naming(urn), properties: inputs });
    return {
      urn,
      origin,
      exists: () => this.#exists(listed),
      createAgain: async () => decode(wire.CreatedSchema, await this.plugin.call("Create", create())).id,
    };
  }
}
