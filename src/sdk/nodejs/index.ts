import type { Package } from "../../projection/package.js";
import { flipsWithin, type ObjectShape, type Property } from "../../projection/shape.js";
import { flippedNames, twinsOf } from "../../projection/twins.js";
import { inputsOf, isSecret, namesOf, outputsOf, propertiesOf, providerOutputsOf } from "../properties.js";
import { type NamedPackage, nameTypes } from "../type-names.js";
import { declarationFiles } from "./declarations.js";
import { type Exports, exportNames } from "./exports.js";
import { RUNTIME } from "./runtime.js";
import { HEADER } from "./syntax.js";

/** The first version whose `invokeOutput` keeps secret arguments secret and waits for unknown ones. */
const PULUMI_RANGE = "^3.136.0";

const SCRIPT = `${HEADER}"use strict";\n`;
const quote = JSON.stringify;

function manifest({ name, version }: Package): string {
  // No `pulumi` section: it would make the CLI download a published plugin of this name.
  const fields = {
    name: `@pulumi/${name}`,
    version,
    description: `The Terraform provider ${name}, run by Spandrel.`,
    type: "commonjs",
    main: "index.js",
    types: "index.d.ts",
    peerDependencies: { "@pulumi/pulumi": PULUMI_RANGE },
  };
  return `${JSON.stringify(fields, null, 2)}\n`;
}

/** Plain assignments, because that is how Node finds the names that `import` may ask for. */
function entryPoint({ resources, dataSources, functions }: NamedPackage, names: Exports): string {
  return [
    `${SCRIPT}const { resource, provider, promiseForm, outputForm } = require("./runtime.js");`,
    'exports.config = require("./config/index.js");',
    "exports.types = { input: {}, output: {} };",
    "exports.Provider = provider();",
    ...resources.map(([{ name, token }]) => `exports.${name} = resource("${name}", ${quote(token.split(":")[1])});`),
    ...[...dataSources, ...functions].flatMap(([{ name }]) => [
      `exports.${names.ofFunction(name).promise} = promiseForm("${name}");`,
      `exports.${names.ofFunction(name).output} = outputForm("${name}");`,
    ]),
    "",
  ].join("\n");
}

function configScript(config: ObjectShape): string {
  const isText = ({ shape }: Property): boolean => shape.kind === "string";
  const settings = inputsOf(config);
  const lists = [settings.filter(isText), settings.filter((one) => !isText(one))].map((list) => quote(namesOf(list)));
  return `${SCRIPT}require("../runtime.js").config(exports, ${lists.join(", ")});\n`;
}

const secretsAmong = (properties: readonly Property[]): string[] => namesOf(properties.filter(isSecret));

/** What the runtime needs to know of each member, a file each. */
function memberFiles(pkg: Package, { resources, dataSources, functions }: NamedPackage): [string, string][] {
  const file = (path: string, facts: object): [string, string] => [`${path}.json`, `${quote(facts)}\n`];
  const classFile = (name: string, token: string, shape: ObjectShape, outputs: Property[]) =>
    file(`resources/${name}`, {
      token,
      outputs: namesOf(outputs),
      secretInputs: secretsAmong(propertiesOf(shape)),
      secretOutputs: secretsAmong(outputs),
      ...(flipsWithin(shape.kept) && { twins: twinsOf(shape), flipped: flippedNames(shape) }),
    });
  return [
    classFile("Provider", `pulumi:providers:${pkg.name}`, pkg.config, providerOutputsOf(pkg.config)),
    ...resources.map(([{ name, token, shape }]) => classFile(name, token, shape, outputsOf(shape))),
    ...dataSources.map(([{ name, token, shape }]) =>
      file(`functions/${name}`, {
        token,
        takesArgs: inputsOf(shape).length > 0,
        secretOutputs: secretsAmong(outputsOf(shape)),
      }),
    ),
    ...functions.map(([{ name, token, shape }]) =>
      file(`functions/${name}`, {
        token,
        positions: namesOf(shape.args),
        wrapsResult: shape.returns.kind !== "object",
        secretOutputs: [],
      }),
    ),
  ];
}

/** The package `@pulumi/NAME`, as the content of each file by its relative path. It needs no compile step. */
export function nodeSdk(pkg: Package): Map<string, string> {
  const named = nameTypes(pkg);
  const names = exportNames(pkg);
  return new Map([
    ["package.json", manifest(pkg)],
    ["index.js", entryPoint(named, names)],
    ["runtime.js", RUNTIME],
    ["config/index.js", configScript(pkg.config)],
    ["types/index.js", `${SCRIPT}exports.input = {};\nexports.output = {};\n`],
    ["types/input.js", SCRIPT],
    ["types/output.js", SCRIPT],
    ...memberFiles(pkg, named),
    ...declarationFiles(pkg, named, names),
  ]);
}
