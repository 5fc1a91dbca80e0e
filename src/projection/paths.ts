import { ANY, type Path, type Pattern } from "../values/path.js";
import { type PropertyValue, propertyAt, reveal } from "./property-value.js";
import { type Property, propertyNamed, type Shape } from "./shape.js";

/** Of a field's names, the one that the program uses; `inputs` are the objects that could hold it, newest first. */
function formInUse(forms: readonly Property[], inputs: readonly PropertyValue[], rest: Path): Property | undefined {
  const able = forms.filter(({ shape }) => shape.kind !== "single" || !rest[0]);
  for (const object of inputs) {
    const used = able.find(({ name }) => reveal(propertyAt(object, name)) !== null);
    if (used) return used;
  }
  return able[0] ?? forms[0];
}

/** A Terraform path in the program's names. Where a field has two, the inputs say which the program knows. */
export function toPropertyPath(shape: Shape, path: Path, inputs: readonly PropertyValue[] = []): Path {
  const [step, ...rest] = path;
  if (step === undefined) return [];
  const descend = (inner: Shape, key: string | number, tail: Path): Path => [
    key,
    ...toPropertyPath(
      inner,
      tail,
      inputs.map((input) => propertyAt(input, key)),
    ),
  ];
  switch (shape.kind) {
    case "object": {
      const property = formInUse(shape.forms.get(String(step)) ?? [], inputs, rest);
      return property ? descend(property.shape, property.name, rest) : path;
    }
    case "single":
      return toPropertyPath(shape.element, typeof step === "number" ? rest : path, inputs);
    case "wrapped":
      return descend(shape.element, 0, path);
    case "array":
      // Providers name a field inside a set without a position.
      return typeof step === "number" ? descend(shape.element, step, rest) : toPropertyPath(shape.element, path);
    case "map":
      return descend(shape.element, step, rest);
    case "tuple":
      return descend(shape.elements[Number(step)] ?? { kind: "dynamic" }, step, rest);
    default:
      return path;
  }
}

/** The Terraform patterns that a pattern in the program's names stands for; none if it names nothing. */
export function toFieldPatterns(shape: Shape, pattern: Pattern): Pattern[] {
  const [step, ...rest] = pattern;
  if (step === undefined) return [[]];
  const under = (head: Pattern[number], inner: Shape, tail: Pattern): Pattern[] =>
    toFieldPatterns(inner, tail).map((found) => [head, ...found]);
  switch (shape.kind) {
    case "object": {
      if (step === ANY && rest.length === 0) return [[ANY]];
      const named = step === ANY ? [...shape.properties.values()] : [propertyNamed(shape, String(step))];
      return named.flatMap((property) => (property ? under(property.field.name, property.shape, rest) : []));
    }
    case "single":
      return step === ANY && rest.length === 0 ? [[]] : under(0, shape.element, pattern);
    case "wrapped":
      return step === 0 || step === ANY ? toFieldPatterns(shape.element, rest) : [];
    case "array":
      return typeof step === "string" ? [] : under(step, shape.element, rest);
    case "map":
      return under(typeof step === "number" ? String(step) : step, shape.element, rest);
    case "tuple":
      return shape.elements.flatMap((element, index) =>
        step === ANY || step === index ? under(index, element, rest) : [],
      );
    default:
      return shape.kind === "dynamic" ? [pattern] : [];
  }
}
