// Writes a case as a Pulumi program gives it. This follows the documented naming, and uses none of Spandrel's code.
import { pulumi } from "../support/stack.js";
import { Exact, LATER } from "./configs.js";
import { inside } from "./schemas.js";

const isSingle = (field) => field?.maxItems === 1;

export function nameOf(parent, step) {
  if (parent[0] !== "fields" && parent[0] !== "object") return step;
  const { type, field } = inside(parent, step);
  const isMany = (type[0] === "list" || type[0] === "set") && !isSingle(field);
  return step.replace(/_(.)/g, (_, letter) => letter.toUpperCase()) + (isMany ? "s" : "");
}

export function toInputs(type, value) {
  if (value === LATER) return pulumi.output(pulumi.unknown);
  if (value instanceof Exact) {
    const double = Number(value.text);
    return String(double) === value.text && Math.abs(double) < 2 ** 53 ? double : value.text;
  }
  if (Array.isArray(value)) return value.map((item, index) => toInputs(inside(type, index).type, item));
  if (!(value instanceof Map)) return value;
  const entries = [...value].map(([key, item]) => {
    const child = inside(type, key);
    const input = toInputs(child.type, item);
    const shaped = isSingle(child.field) && Array.isArray(input) ? input[0] : input;
    return [nameOf(type, key), child.field ? (shaped ?? undefined) : shaped];
  });
  return Object.fromEntries(entries);
}

function propertyPath(type, [step, ...rest], field = undefined) {
  if (step === undefined) return "";
  const child = inside(type, step);
  const name = nameOf(type, step);
  const own = isSingle(field) ? "" : /^[a-z]\w*$/i.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  return own + propertyPath(child.type, rest, child.field);
}

export const toIgnoreChanges = ({ fields, ignore }) =>
  ignore === "all" ? ["*"] : ignore.map((path) => propertyPath(["fields", fields], path).slice(1));
