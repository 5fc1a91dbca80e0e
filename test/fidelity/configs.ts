// Generates configurations and edits of them. A value is null, a string, a boolean, an `Exact`, an array or a `Map`.
import { inside, isArgument, typeOf } from "./schemas.js";

export class Exact {
  constructor(readonly text: string) {}
}

/** A value that a preview does not know yet. */
export const LATER = Symbol("later");

// Few, so that values collide, and members of a set differ in one place only.
const STRINGS = ["a", "A", "b", "a b", "", "default", "7", "true", 'q"\\\n', "\x24{x}", "é", "e\u0301", "\uff5e", "😀"];
const WHOLE = ["0", "1", "7", "10", "-3", "4294967296", "12345678901234"];
const DOUBLES = [...WHOLE, "0.1", "7.5", "-0.000001"];
const BEYOND_DOUBLES = ["9007199254740993", "-4611686018427387905"];
const BEYOND_64_BITS = ["123456789012345678901234567890", "0.1234567890123456789012345"];
const KEYS = ["k", "Key_two", "a.b", "some_key", "0", "__hidden", "made"];

function dynamicValue(dice, depth = 0) {
  const inner = () => (dice.percent(10) ? null : dynamicValue(dice, depth + 1));
  const kind = dice.below(depth < 2 ? 6 : 3);
  if (kind < 3) return [dice.pick(STRINGS), new Exact(dice.pick(DOUBLES)), dice.percent(50)][kind];
  if (kind === 3) return Array.from({ length: dice.below(3) }, inner);
  return new Map(dice.some(KEYS, dice.below(3)).map((key) => [key, inner()]));
}

/** A block cannot be null, and OpenTofu crashes on a null member of a nested attribute. */
function memberOf(dice, type, field) {
  return type[0] !== "fields" && !field.refusesNull && dice.percent(3) ? null : generate(dice, type, field);
}

function fieldValue(dice, field) {
  return field.required || dice.percent(68) ? generate(dice, typeOf(field), field) : null;
}

/** `field` is the nearest one that holds the value. */
export function generate(dice, type, field = {}) {
  if (type === "string") return dice.pick(dice.percent(60) ? STRINGS.slice(0, 3) : STRINGS);
  if (type === "bool") return dice.percent(50);
  if (type === "dynamic") return dynamicValue(dice);
  if (type === "number")
    return new Exact(dice.pick([...BEYOND_DOUBLES, ...(field.whole ? WHOLE : [...DOUBLES, ...BEYOND_64_BITS])]));
  const [kind, inner] = type;
  const count = Math.min(field.maxItems || 3, Math.max(dice.below(4), field.block && field.required ? 1 : 0));
  switch (kind) {
    case "fields":
      return new Map(inner.filter(isArgument).map((own) => [own.name, fieldValue(dice, own)]));
    case "object":
      return new Map(Object.entries(inner).map(([name, own]) => [name, memberOf(dice, own, field)]));
    case "tuple":
      return inner.map((own) => memberOf(dice, own, field));
    case "map":
      return new Map(dice.some(KEYS, count).map((key) => [key, memberOf(dice, inner, field)]));
    default:
      return Array.from({ length: count }, () => memberOf(dice, inner, field));
  }
}

const stepsOf = (value) => (Array.isArray(value) || value instanceof Map ? [...value.keys()] : []);
const childOf = (value, step) => (value instanceof Map ? value.get(step) : value[step]);
const withChild = (value, step, child) =>
  value instanceof Map ? new Map(value).set(step, child) : value.with(step, child);

function editMembers(dice, [kind, inner], field, value) {
  const step = dice.pick(stepsOf(value));
  if (dice.percent(40) && stepsOf(value).length > (field.required ? 1 : 0))
    return kind === "map" ? new Map([...value].filter(([key]) => key !== step)) : value.toSpliced(step, 1);
  if (kind === "map") return withChild(value, dice.pick(KEYS), memberOf(dice, inner, field));
  if (field.maxItems === 1 || dice.percent(25)) return value.toReversed();
  const twin = value.length > 0 && dice.percent(40);
  const added = twin ? edit(dice, inner, value[step], field) : memberOf(dice, inner, field);
  return value.toSpliced(dice.below(value.length + 1), 0, added ?? memberOf(dice, inner, field));
}

/** One small change, at any depth. */
export function edit(dice, type, value, field = {}) {
  const steps = stepsOf(value);
  if (value === null || typeof type === "string") return generate(dice, type, field);
  if (["list", "set", "map"].includes(type[0]) && (steps.length === 0 || dice.percent(field.maxItems ? 5 : 45)))
    return editMembers(dice, type, field, value);
  if (steps.length === 0) return value;
  const step = dice.pick(steps);
  const child = inside(type, step);
  const anew = child.field && dice.percent(25);
  const edited = anew
    ? fieldValue(dice, child.field)
    : edit(dice, child.type, childOf(value, step), child.field ?? field);
  return withChild(value, step, edited);
}

/** The same value, with one part of it at any depth unknown. */
export function withLater(dice, value) {
  const steps = stepsOf(value);
  const step = dice.pick(steps);
  if (step === undefined) return value;
  const own = childOf(value, step);
  const descends = stepsOf(own).length > 0 && dice.percent(70);
  if (own === LATER) return value;
  return withChild(value, step, descends ? withLater(dice, own) : LATER);
}

/** A path for `ignore_changes`, which mostly exists in `value`. Terraform has none that enters a set. */
export function ignorablePath(dice, type, value) {
  const isMap = type[0] === "map";
  if (typeof type === "string" || type[0] === "set") return [];
  const step = isMap && dice.percent(40) ? dice.pick(KEYS) : dice.pick(stepsOf(value));
  if (step === undefined) return [];
  const rest = dice.percent(65)
    ? ignorablePath(dice, inside(type, step).type, value && (childOf(value, step) ?? null))
    : [];
  // Told to ignore one key of a map of blocks that hold dynamic values, OpenTofu ignores them all.
  return isMap && rest.length === 0 && JSON.stringify(type).includes('"dynamic"') ? [] : [step, ...rest];
}

/** How far a path leads into a value, and whether an unknown stands in its way. */
export function reachOf(type, value, [step, ...rest]) {
  if (value === LATER) return step === undefined && type[0] !== "map" ? "end" : "unknown";
  if (step === undefined) return "end";
  if (value === null || value === undefined) return "absent";
  if (Array.isArray(value) && step >= value.length) return "short";
  return `/${reachOf(inside(type, step).type, childOf(value, step), rest)}`;
}
