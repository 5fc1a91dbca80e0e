// A create may take over an object that is there, such as a file or a record of the same name. The delete that follows
// it then removes what the state has just recorded. Only the plugin knows which objects are one, so it is asked.
import { messageOf, UserError } from "../../errors/user-error.js";
import { type DeleteRequest, StructSchema } from "../../gen/pulumi_pb.js";
import * as wire from "../../gen/wrap_pb.js";
import { type PropertyMap, reveal } from "../../projection/property-value.js";
import { decode, encode } from "../../rpc/codec.js";
import { parseUrn } from "../../text/urn.js";
import { fromStruct } from "../protocol/struct.js";
import type { PublishedPlugin } from "../published/plugin.js";
import type { History, Survivor } from "./history.js";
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
  readonly #texts = new WeakMap<Survivor, ReadonlySet<string>>();
  /** Those that could be read before a delete, by its URN and ID. An entry goes when that delete has been sent. */
  readonly #watched = new Map<string, Survivor[]>();

  constructor(
    private readonly plugin: PublishedPlugin,
    private readonly history: History,
  ) {}

  #ofType(urn: string): Survivor[] {
    const { token } = parseUrn(urn);
    return this.history.survivors().filter((each) => each.urn.includes(token) && parseUrn(each.urn).token === token);
  }

  #textsOf(survivor: Survivor): ReadonlySet<string> {
    const texts = this.#texts.get(survivor) ?? new Set(textsIn(fromStruct(decode(StructSchema, survivor.inputs))));
    this.#texts.set(survivor, texts);
    return texts;
  }

  /** Those of the same type with the same URN or ID, or that alone have one of its inputs, as after a rename. */
  #suspects({ urn, id, oldInputs }: DeleteRequest): Survivor[] {
    const all = this.#ofType(urn);
    const sharing = textsIn(fromStruct(oldInputs)).map((text) => all.filter((each) => this.#textsOf(each).has(text)));
    const same = all.filter((each) => each.urn === urn || (each.id === id && id !== NO_ID));
    return [...new Set([...same, ...sharing.filter(({ length }) => length === 1).flat()])];
  }

  /** The resource that now has this very object: one provider gives both one ID, and nothing between them replaces. */
  async holderOf({ urn, id, properties, oldInputs }: DeleteRequest): Promise<string | undefined> {
    const stored = { olds: encode(StructSchema, properties ?? {}), oldInputs: encode(StructSchema, oldInputs ?? {}) };
    for (const survivor of this.#ofType(urn).filter((each) => each.id === id && id !== NO_ID)) {
      const request = encode(wire.DiffSchema, { ...naming(urn), id, ...stored, news: survivor.inputs });
      const diff = await this.plugin.call("Diff", request).then(pluginDiffIn, () => undefined);
      if (diff?.kind === "given" && diff.forced.length === 0) return survivor.urn;
    }
    return undefined;
  }

  async #exists({ urn, id, inputs, outputs }: Survivor): Promise<boolean> {
    const request = encode(wire.ReadSchema, { ...naming(urn), id, properties: outputs, inputs });
    return decode(wire.CreatedSchema, await this.plugin.call("Read", request)).id !== "";
  }

  /** Before a delete. What the plugin cannot read now will tell nothing afterwards. */
  async watch(request: DeleteRequest): Promise<void> {
    const suspects = this.#suspects(request);
    const found = await Promise.all(suspects.map((each) => this.#exists(each).catch(() => false)));
    if (found.includes(true))
      this.#watched.set(
        `${request.urn} ${request.id}`,
        suspects.filter((_, index) => found[index]),
      );
  }

  /** After the delete: creates again what went with it. It gives what to warn of, and throws if the state is now wrong. */
  async restore({ urn, id }: DeleteRequest): Promise<string[]> {
    const watched = this.#watched.get(`${urn} ${id}`) ?? [];
    this.#watched.delete(`${urn} ${id}`);
    const warnings: string[] = [];
    for (const survivor of watched) {
      if (await this.#exists(survivor).catch(() => true)) continue;
      const lost = `The delete of the old object also removed that of ${survivor.urn}`;
      const isOurs = survivor.origin === "create" || (survivor.origin === "state" && survivor.urn === urn);
      const failure = isOurs ? await this.#createAgain(survivor).catch(messageOf) : "this run did not create it.";
      if (failure) {
        throw new UserError(
          `${lost}, which was not created again: ${failure}\n` +
            "The state still lists it. Run `pulumi up --refresh`, and set `deleteBeforeReplace` on such a resource.",
        );
      }
      warnings.push(`${lost}, which has been created again. Run \`pulumi refresh\` for any outputs that differ.`);
    }
    return warnings;
  }

  /** Gives the reason if the new object is not the one that the state lists. */
  async #createAgain(survivor: Survivor): Promise<string | undefined> {
    const { urn, inputs } = survivor;
    const request = encode(wire.CreateSchema, { ...naming(urn), properties: inputs });
    const { id, properties } = decode(wire.CreatedSchema, await this.plugin.call("Create", request));
    if (id === survivor.id || (await this.#exists(survivor))) return undefined;
    // No state would ever list it.
    await this.plugin.call("Delete", encode(wire.DeleteSchema, { ...naming(urn), id, properties, oldInputs: inputs }));
    return "a new one gets another ID.";
  }
}
