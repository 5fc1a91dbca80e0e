// Follows the references in a plan's `configuration` from an unknown value to what makes it unknown, through variables,
// modules' outputs and deferred reads. The JSON has no locals and no `dynamic` blocks, and of `a.b[each.key].id` it
// says only that it refers to `a.b` and to `each.key` (marshalExpression in internal/command/jsonconfig).
import { groupBy } from "../../check/group.js";
import { isJsonObject, jsonAt } from "../../check/json-input.js";
import { type DeferredRead, type Origin, type Origins, type Source, UNTOLD } from "../../check/origins.js";
import type { Plan } from "../../check/plan.js";
import { blockOf, isKey, moduleOf, stepsOf } from "../../text/address.js";
import { isExpression, withoutKeys } from "./configuration.js";

/** How many references are followed for one attribute. */
const MOST_FOLLOWED = 2000;

/** One instance of a module. */
interface Module {
  readonly json: unknown;
  /** Such as `module.a[0].`, or empty for the root. */
  readonly prefix: string;
  readonly call?: Block | undefined;
}

/** One instance of a `resource`, `data` or `module` block. */
interface Block {
  readonly module: Module;
  readonly json: unknown;
  readonly key?: string | undefined;
}

const listAt = (json: unknown, key: string): readonly unknown[] => [jsonAt(json, key) ?? []].flat();

const bare = (step = ""): string => step.replace(/^\./, "");

const hasMark = (marks: unknown): boolean =>
  marks === true || (typeof marks === "object" && marks !== null && Object.values(marks).some(hasMark));

/** Those of an expression, or of all in a nested block. Each is listed with its own prefixes after it, which are dropped. */
function referencesIn(json: unknown): string[] {
  if (typeof json !== "object" || json === null) return [];
  if (!isExpression(json)) return Object.values(json).flatMap(referencesIn);
  const all = listAt(json, "references").map(String);
  return all.filter((each, at) => ![".", "["].some((next) => all[at - 1]?.startsWith(each + next)));
}

function called(module: Module, name: string, key: string | undefined): Module {
  const json = jsonAt(jsonAt(module.json, "module_calls"), name);
  return {
    json: jsonAt(json, "module"),
    prefix: `${module.prefix}module.${name}${key ?? ""}.`,
    call: { module, json, key },
  };
}

class Configuration {
  private readonly changes = new Map<string, unknown>();
  /** The instances that are created, changed or read, by their block. */
  private readonly unsettled: Map<string, ReadonlySet<string>>;
  /** The keys of each module call that holds one of those. */
  private readonly moduleKeys = new Map<string, Set<string | undefined>>();
  private readonly blocks = new Map<unknown, Map<string, unknown>>();
  /** The module instances of which the engine says that they are no longer declared. */
  private readonly goneModules = new Set<string>();
  /** The reads that wait for an argument of their own, and not for a `depends_on`. */
  private readonly unknownReads = new Set<string>();

  constructor(private readonly json: unknown) {
    for (const shown of listAt(json, "resource_changes")) {
      const [address, change] = [String(jsonAt(shown, "address")), jsonAt(shown, "change")];
      if (listAt(change, "actions").some((action) => ["create", "update", "read"].includes(String(action))))
        this.changes.set(address, change);
      const reason = jsonAt(shown, "action_reason");
      if (reason === "delete_because_no_module") this.goneModules.add(moduleOf(address));
      if (reason === "read_because_config_unknown") this.unknownReads.add(address);
    }
    const groups = groupBy(this.changes.keys(), (address) => [blockOf(address)]);
    this.unsettled = new Map([...groups].map(([block, instances]) => [block, new Set(instances)]));
    for (const block of groups.keys())
      for (let { module } = this.blockAt(block); module.call; module = module.call.module) {
        const name = blockOf(module.prefix.slice(0, -1));
        this.moduleKeys.set(name, (this.moduleKeys.get(name) ?? new Set()).add(module.call.key));
      }
  }

  /** For the address of a module, `json` is undefined and `module` is that module. */
  private blockAt(address: string): Block {
    const steps = stepsOf(address);
    let module: Module = { json: jsonAt(jsonAt(this.json, "configuration"), "root_module"), prefix: "" };
    while (bare(steps[0]) === "module") {
      const [, name] = steps.splice(0, 2);
      module = called(module, bare(name), isKey(steps[0]) ? steps.shift() : undefined);
    }
    const key = isKey(steps.at(-1)) ? steps.pop() : undefined;
    const blocks =
      this.blocks.get(module.json) ??
      new Map(listAt(module.json, "resources").map((each) => [String(jsonAt(each, "address")), each]));
    this.blocks.set(module.json, blocks);
    return { module, json: blocks.get(bare(steps.join(""))), key };
  }

  declares(address: string): boolean {
    const { module, json } = this.blockAt(address);
    if (module.prefix !== `${address}.`) return json !== undefined;
    return module.json !== undefined && !this.goneModules.has(module.prefix);
  }

  private deferredRead(address: string): DeferredRead {
    const own = this.blockAt(address);
    const isChanging = (name: string): boolean =>
      name.startsWith("module.") || !/^(var|local|each|count|path)\./.test(name);
    const first = this.unknownReads.has(address) ? undefined : own;
    for (let block = first, inner = own.module; block; inner = block.module, block = inner.call) {
      const { prefix } = block.module;
      const waitsFor = listAt(block.json, "depends_on").map((name) => `${prefix}${name}`);
      if (waitsFor.length > 0)
        return { address, waitsFor, heldBy: block === own ? undefined : withoutKeys(inner.prefix.slice(0, -1)) };
    }
    const names = referencesIn(jsonAt(own.json, "expressions")).filter(isChanging);
    return { address, waitsFor: [...new Set(names.map((name) => own.module.prefix + name))] };
  }

  private originOf(expression: unknown, start: Block): Origin {
    const [sources, reads, seen]: [Source[], DeferredRead[], Set<string>] = [[], [], new Set()];
    let isOpen = false;
    /** `key` is that of the instance which seems to be meant, where a reference names a whole block. */
    const queue: { reference: string; block: Block; key: string | undefined }[] = [];
    const follow = (json: unknown, block: Block, outerKey?: string): void => {
      const references = referencesIn(json);
      const isIndexed = references.some((each) => /^(count\.index|each\.key|each\.value)$/.test(each));
      for (const reference of references) queue.push({ reference, block, key: isIndexed ? block.key : outerKey });
    };

    follow(expression, start);
    for (const { reference, block, key } of queue) {
      const { module } = block;
      const place = JSON.stringify([module.prefix, reference, key, reference.startsWith("each.") && block.key]);
      if (seen.has(place)) continue;
      if (seen.add(place).size > MOST_FOLLOWED) return UNTOLD;
      const steps = stepsOf(reference);
      const [root, name] = [steps[0], bare(steps[1])];
      const rest = steps.slice(root === "data" ? 3 : 2);
      const written = isKey(rest[0]) ? rest.shift() : undefined;

      if (root === "local" || root === "ephemeral") isOpen = true;
      else if (root === "each") {
        if (name === "value") follow(jsonAt(block.json, "for_each_expression"), block, block.key);
      } else if (root === "var") {
        if (module.call) follow(jsonAt(jsonAt(module.call.json, "expressions"), name), module.call, written ?? key);
      } else if (root === "module") {
        const keys = this.moduleKeys.get(`${module.prefix}module.${name}`) ?? new Set([undefined]);
        for (const each of written || keys.has(key) ? [written ?? key] : keys) {
          const inner = called(module, name, each);
          const outputs = jsonAt(inner.json, "outputs");
          const wanted = rest[0]
            ? [jsonAt(outputs, bare(rest[0]))]
            : Object.values(isJsonObject(outputs) ? outputs : {});
          for (const output of wanted) follow(jsonAt(output, "expression"), { module: inner, json: undefined }, key);
        }
      } else {
        const target = module.prefix + steps.slice(0, root === "data" ? 3 : 2).join("");
        const instances = this.unsettled.get(target);
        const meant = [target + (written ?? key ?? ""), target].find((each) => instances?.has(each));
        if (!instances || (written && !meant)) continue;
        if (root !== "data") sources.push({ instances, meant });
        for (const address of root !== "data" ? [] : meant ? [meant] : instances) {
          const read = this.blockAt(address);
          reads.push(this.deferredRead(address));
          follow(jsonAt(read.json, "expressions"), read);
          // A data source may give anything, and its `dynamic` blocks are hidden.
          isOpen = true;
        }
      }
    }
    return { sources, reads, isOpen };
  }

  originsOf(address: string): Origins {
    const block = this.blockAt(address);
    const marks = Object.entries(jsonAt(this.changes.get(address), "after_unknown") ?? {});
    return new Map(
      marks.flatMap(([name, mark]): [string, Origin][] => {
        const expression = jsonAt(jsonAt(block.json, "expressions"), name);
        if (!hasMark(mark)) return [];
        if (expression !== undefined) return [[name, this.originOf(expression, block)]];
        // With no expression it is computed, unless it is a `dynamic` block with an unknown in it.
        return mark === true && block.json !== undefined ? [] : [[name, UNTOLD]];
      }),
    );
  }

  readsAmong(names: readonly string[]): DeferredRead[] {
    const wanted = new Set(names.map(withoutKeys));
    const isRead = (address: string): boolean => String(jsonAt(this.changes.get(address), "actions")) === "read";
    return [...this.changes.keys()]
      .filter((address) => isRead(address) && wanted.has(withoutKeys(address)))
      .map((address) => this.deferredRead(address));
  }
}

/** Most checks ask none of this, so nothing is read before the first question. */
export function referencesOf(json: unknown): Pick<Plan, "originsOf" | "declares" | "readsAmong"> {
  let read: Configuration | undefined;
  const configuration = (): Configuration => (read ??= new Configuration(json));
  return {
    originsOf: (address) => configuration().originsOf(address),
    declares: (address) => configuration().declares(address),
    readsAmong: (names) => configuration().readsAmong(names),
  };
}
