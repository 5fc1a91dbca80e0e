// Whether a create describes a stored object, as far as its known values tell.
import { factsOf } from "../../values/pairing.js";
import { mapChildren } from "../../values/transform.js";
import { childAt, childrenOf, isWhollyKnown, unwrap, type Value } from "../../values/value.js";
import { isJsonObject, parseJson } from "../json-input.js";

/** SDKv2 stores these for what is not set. */
const ZERO_FACT = /=(false|0|"")$/;
/** The attributes by which a service knows an object. */
const OWN_NAME = /^(name|bucket|filename|(\w+_)?identifier|\w+Identifier)$/;
/** Those, and the ones that say where it is or what it belongs to. */
const ANY_NAME = /^(\w*([Nn]ame|[Pp]refix|[Ii]dentifier|_id|Id)|bucket|key|location|region)$/;
/** A document that is nested deeper is compared as it is written from there on. */
const DEEPEST_DOCUMENT = 32;

/** A service gives a policy back with its keys and lists in another order, a list of one bare, and an empty `Sid`. */
function canonical(json: unknown, depth = 0): string {
  if (typeof json !== "object" || json === null) return JSON.stringify(json);
  if (depth > DEEPEST_DOCUMENT) return "…";
  const items = isJsonObject(json)
    ? Object.entries(json).flatMap(([key, item]) => (item === "" ? [] : `${key}:${canonical(item, depth + 1)}`))
    : Object.values(json).map((item) => canonical(item, depth + 1));
  return Array.isArray(json) && items.length === 1 ? items.join() : `{${items.sort().join()}}`;
}

/** Providers overlook the layout of a JSON or XML document, and of a text of several lines. */
function withoutLayout(value: Value): Value {
  if (typeof value !== "string") return mapChildren(value, withoutLayout);
  const json = /^\s*[{[]/.test(value) ? parseJson(value) : undefined;
  if (json !== undefined) return canonical(json);
  return /^\s*<|\n/.test(value) ? value.replaceAll(/\s+/g, "") : value;
}

/** What is known of each top-level attribute, but for what is empty. */
export type Facts = ReadonlyMap<string, readonly string[]>;

export function factsByAttribute(value: Value): Facts {
  const entries = Array.from(childrenOf(value), ([name, child]): [string, string[]] => [
    String(name),
    child === null ? [] : [...factsOf(withoutLayout(child))].filter((fact) => !ZERO_FACT.test(fact)).sort(),
  ]);
  return new Map(entries.filter(([, facts]) => facts.length > 0));
}

export interface Described {
  readonly value: Value;
  readonly facts: Facts;
}

export interface Difference {
  /** The attributes that the create sets to something else. */
  readonly edited: readonly string[];
  /** Those of which the object has more than the create. A provider may have filled that in. */
  readonly unset: readonly string[];
  /** Both have one and the same name. */
  readonly isNamesake: boolean;
}

/** A preview has only the inputs of a create, so there a null says nothing. In a Terraform plan it says "not set". */
export function differenceOf(old: Described, created: Described, isNullTelling: boolean): Difference {
  const [edited, unset]: [string[], string[]] = [[], []];
  const id = childAt(old.value, "id");
  let isNamesake = false;
  for (const name of new Set([...created.facts.keys(), ...old.facts.keys()])) {
    const [had, has] = [new Set(old.facts.get(name)), created.facts.get(name) ?? []];
    const value = unwrap(childAt(created.value, name));
    const isScalar = value !== null && (typeof value !== "object" || value.kind === "number");
    if (has.some((fact) => !had.has(fact)) || (isScalar && value !== "" && has.length === 0)) edited.push(name);
    else if (has.length === had.size) isNamesake ||= typeof value === "string" && (OWN_NAME.test(name) || value === id);
    else if (isNullTelling && isWhollyKnown(value) && isListed(created.value, name)) unset.push(name);
  }
  return { edited, unset, isNamesake };
}

function isListed(value: Value, name: string): boolean {
  const bare = unwrap(value);
  return typeof bare === "object" && bare?.kind === "object" && bare.entries.has(name);
}

/** What has no name of its own, as a VPC, mostly has this. Two objects can share it, so it excuses no difference. */
export const hasNameTag = ({ facts }: Described): boolean =>
  facts.get("tags")?.some((fact) => fact.startsWith("/Name=")) === true;

export const isName = (attribute: string): boolean => ANY_NAME.test(attribute);

/** The name by which the service knows the object, if it has one that the configuration gives. */
export function ownName({ value, facts }: Described): string | undefined {
  const name = [...facts.keys()].find((each) => OWN_NAME.test(each) || /^(function|cluster|table)_name$/.test(each));
  const found = name === undefined ? null : childAt(value, name);
  return typeof found === "string" ? found : undefined;
}
