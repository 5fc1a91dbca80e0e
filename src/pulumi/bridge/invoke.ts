import { didYouMean } from "../../errors/suggest.js";
import { UserError } from "../../errors/user-error.js";
import { readData } from "../../lifecycle/read.js";
import { type FunctionShape, RESULT } from "../../projection/function-shape.js";
import { hiddenItems } from "../../projection/hidden-items.js";
import type { Member } from "../../projection/package.js";
import { containsSecret, containsUnknown, isMap, type PropertyMap, secret } from "../../projection/property-value.js";
import { markSensitive, secrecyOf, withCopiesOf } from "../../projection/secrecy.js";
import type { ObjectShape } from "../../projection/shape.js";
import { formatInputDiagnostic, type InputDiagnostic, toConfig } from "../../projection/to-config.js";
import { toOutputs, toProperty } from "../../projection/to-properties.js";
import { itemsOf } from "../../values/value.js";
import { ProgramNames } from "./program-names.js";
import type { Session } from "./session.js";

function refuse(name: string, problems: readonly InputDiagnostic[]): void {
  if (problems.length > 0)
    throw new UserError(problems.map((problem) => `${name}: ${formatInputDiagnostic(problem)}`).join("\n"));
}

async function readDataSource(
  session: Session,
  { name, type, shape }: Member<ObjectShape>,
  given: PropertyMap,
): Promise<PropertyMap> {
  const args = markSensitive(shape, given);
  session.redactor.learn(args);
  const { config, problems, warnings } = toConfig(shape, args);
  refuse(name, problems);
  for (const warning of warnings) session.log.warn(`${name}: ${formatInputDiagnostic(warning)}`);
  const { provider } = await session.configured;
  const programNames = new ProgramNames(shape, [args]);
  try {
    const result = await readData(provider, type, config, (warning) =>
      session.log.warn(`${name}: ${programNames.diagnostic(warning)}`),
    );
    for (const warning of hiddenItems(shape, result)) session.log.warn(`${name}: ${warning}`);
    const secrecy = withCopiesOf(session.secretSettings, secrecyOf(shape, args));
    // A result is always known, so an absent value need not be spelt out.
    return new Map([...toOutputs(shape, result, secrecy)].filter(([, value]) => value !== null));
  } catch (error) {
    throw programNames.error(error);
  }
}

async function callFunction(
  session: Session,
  { name, type, shape }: Member<FunctionShape>,
  given: PropertyMap,
): Promise<PropertyMap> {
  const names = shape.args.map((arg) => arg.name);
  const strangers = [...given.keys()].filter((key) => !names.includes(key));
  refuse(
    name,
    strangers.map((key) => ({ path: [key], text: `unknown argument.${didYouMean(key, names)}` })),
  );
  const args = shape.args.flatMap((arg) => {
    const { config, problems } = toConfig(arg.shape, given.get(arg.name) ?? null, [arg.name]);
    const values = arg.variadic ? itemsOf(config) : [config];
    refuse(
      name,
      values.includes(null) && !arg.parameter.nullable
        ? [{ path: [arg.name], text: "missing required argument" }]
        : problems,
    );
    return values;
  });

  const outcome = await (await session.started).provider.callFunction(type, args);
  if ("error" in outcome) {
    const culprit = outcome.argument === undefined ? undefined : (names[outcome.argument] ?? names.at(-1));
    throw new UserError(`${name}: ${culprit ? `${culprit}: ` : ""}${outcome.error}`);
  }
  const result = toProperty(shape.returns, outcome.value);
  const properties =
    shape.returns.kind === "object" ? (isMap(result) ? result : new Map()) : new Map([[RESULT, result]]);
  return containsSecret(given) ? new Map([...properties].map(([key, value]) => [key, secret(value)])) : properties;
}

export async function invoke(session: Session, token: string, args: PropertyMap): Promise<PropertyMap> {
  const { pkg } = await session.started;
  // The protocol has no unknown result; the SDKs take an empty one for it.
  if (containsUnknown(args)) return new Map();
  const dataSource = pkg.dataSources.get(token);
  if (dataSource) return readDataSource(session, dataSource, args);
  const fn = pkg.functions.get(token);
  if (fn) return callFunction(session, fn, args);
  throw new UserError(
    `${pkg.name} ${pkg.version} has no function ${token}.${didYouMean(token, [...pkg.dataSources.keys(), ...pkg.functions.keys()])}`,
  );
}
