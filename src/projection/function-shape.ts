import type { FunctionSchema, Parameter } from "../schema/model.js";
import { camelCase, firstFree } from "./names.js";
import { type Shape, shapeOfType } from "./shape.js";

/** The property of an invoke's response that holds a result which is not an object. */
export const RESULT = "result";

export interface Argument {
  readonly name: string;
  readonly parameter: Parameter;
  /** For a variadic parameter, an array of its type. */
  readonly shape: Shape;
  readonly variadic: boolean;
}

/** Arguments are positional in an SDK, and travel by name. An object result travels as it is, any other under `RESULT`. */
export interface FunctionShape {
  readonly schema: FunctionSchema;
  readonly args: readonly Argument[];
  readonly returns: Shape;
}

export function functionShape(schema: FunctionSchema): FunctionShape {
  const taken = new Set<string>();
  const args = [...schema.parameters, ...(schema.variadic ? [schema.variadic] : [])].map(
    (parameter, index): Argument => {
      const name = firstFree([camelCase(parameter.name) || `arg${index + 1}`], (candidate) => taken.has(candidate));
      taken.add(name);
      const variadic = index === schema.parameters.length;
      return {
        name,
        parameter,
        variadic,
        shape: shapeOfType(variadic ? { kind: "list", element: parameter.type } : parameter.type),
      };
    },
  );
  return { schema, args, returns: shapeOfType(schema.returns) };
}
