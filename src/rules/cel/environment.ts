import { Environment } from "@marcbachmann/cel-js";

function replaceSome(text: string, from: string, to: string, most: bigint): string {
  let seen = 0n;
  return text.replaceAll(from, () => (most < 0n || seen++ < most ? to : from));
}

function charAt(text: string, index: bigint): string {
  const characters = [...text];
  if (index < 0n || index > characters.length) throw new RangeError("index out of range");
  return characters[Number(index)] ?? "";
}

const ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
};

/** CEL over `old` and `new`, with the string extensions that the library lacks. */
export function conditionEnvironment(): Environment {
  const environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true })
    .registerVariable("old", "dyn")
    .registerVariable("new", "dyn")
    .registerVariable("workspace", "string")
    .registerFunction("string.charAt(int): string", charAt)
    .registerFunction("string.reverse(): string", (text: string) => [...text].reverse().join(""))
    .registerFunction("string.replace(string, string, int): string", replaceSome)
    .registerFunction("string.replace(string, string): string", (text: string, from: string, to: string) =>
      text.replaceAll(from, () => to),
    );
  // Terraform has one type of number, so whether a value arrives as an int or a double is an accident.
  for (const [operator, compute] of Object.entries(ARITHMETIC)) {
    const mixed = (a: bigint | number, b: bigint | number): number => compute(Number(a), Number(b));
    environment.registerOperator(`int ${operator} double: double`, mixed);
    environment.registerOperator(`double ${operator} int: double`, mixed);
  }
  return environment;
}
