import type { Package } from "../../projection/package.js";
import { memberHover, providerHover } from "../hover.js";
import { inputsOf, isAlwaysSetIn, isRequired, outputsOf, propertiesOf, typesOf, withNested } from "../properties.js";
import type { NamedPackage, NamedType, ObjectScope } from "../type-names.js";
import type { Exports } from "./exports.js";
import {
  dataSourceDeclaration,
  functionDeclaration,
  OUTPUT_OPTIONS_DECLARATION,
  providerDeclaration,
  resourceDeclaration,
} from "./member-declarations.js";
import { HEADER, key } from "./syntax.js";
import {
  type Dialect,
  INPUT,
  interfaceText,
  LIFTED_ARGUMENT,
  OUTPUT,
  PLAIN_ARGUMENT,
  propertyDoc,
  propertyType,
} from "./type-text.js";

const imports = (root: string): string => `${HEADER}import * as pulumi from "@pulumi/pulumi";
import * as numbers from "${root}/numbers";
import * as inputs from "${root}/types/input";
import * as outputs from "${root}/types/output";
`;

function index(pkg: Package, { provider, resources, dataSources, functions }: NamedPackage, names: Exports): string {
  return [
    `${imports(".")}import config = require("./config");\nimport * as types from "./types";\nexport { config, types };\n`,
    OUTPUT_OPTIONS_DECLARATION,
    providerDeclaration(
      provider,
      names.ofClass("Provider"),
      providerHover(pkg, "A provider with settings of its own, for the `provider` option."),
    ),
    ...resources.map(([one, scope]) =>
      resourceDeclaration(
        scope,
        names.ofClass(one.name),
        memberHover(pkg, "resource", one, one.shape.block.description),
      ),
    ),
    ...dataSources.map(([one, scope]) =>
      dataSourceDeclaration(
        scope,
        names.ofFunction(one.name),
        memberHover(pkg, "data source", one, one.shape.block.description),
      ),
    ),
    ...functions.map(([one, scope]) =>
      functionDeclaration(
        one,
        scope,
        names.ofFunction(one.name),
        memberHover(pkg, "function", one, one.shape.schema.description),
      ),
    ),
  ].join("\n");
}

function inputTypes({ provider, resources, dataSources, functions }: NamedPackage): string {
  const scopes = [provider, ...resources.map(([, scope]) => scope)];
  const ofResources = withNested(scopes.flatMap(({ nested }) => [...nested.values()]));
  const ofFunctions = withNested([
    ...dataSources.flatMap(([, scope]) => typesOf(scope, inputsOf(scope.shape))),
    ...functions.flatMap(([, scope]) => [...scope.nested.values()]),
  ]);
  const declare = (name: string, dialect: Dialect, type: NamedType): string =>
    interfaceText(name, dialect, type, propertiesOf(type.shape), isRequired);
  return [
    `${imports("..")}export {};\n`,
    ...[...ofResources].map((type) => declare(type.name, INPUT, type)),
    ...[...ofFunctions].flatMap((type) => [
      ...(ofResources.has(type) ? [] : [declare(type.name, PLAIN_ARGUMENT, type)]),
      declare(`${type.name}Args`, LIFTED_ARGUMENT, type),
    ]),
  ].join("\n");
}

function outputTypes({ types }: NamedPackage): string {
  const declare = (type: NamedType): string =>
    interfaceText(type.name, OUTPUT, type, outputsOf(type.shape), (property) => isAlwaysSetIn(type, property));
  return [`${imports("..")}export {};\n`, ...types.map(declare)].join("\n");
}

function config(provider: ObjectScope): string {
  const settings = inputsOf(provider.shape).map(
    (one) => `${propertyDoc(one)}  readonly ${key(one.name)}: ${propertyType(OUTPUT, provider, one)} | undefined;\n`,
  );
  return `${imports("..")}\ndeclare const config: {\n${settings.join("")}};\nexport = config;\n`;
}

const numeric = (text: string): string =>
  `${HEADER}/** A number, or its digits as a string where a double cannot hold them. */\nexport type Numeric = number | ${text};\n`;

/** The .d.ts files of an SDK. */
export function declarationFiles(pkg: Package, named: NamedPackage, names: Exports): [string, string][] {
  // Pulumi falls back to TypeScript 3.8, which cannot parse a template literal type.
  const numbers = { types: "index.d.ts", typesVersions: { "<4.1": { "index.d.ts": ["legacy.d.ts"] } } };
  return [
    ["index.d.ts", index(pkg, named, names)],
    ["config/index.d.ts", config(named.provider)],
    [
      "types/index.d.ts",
      `${HEADER}import * as input from "./input";\nimport * as output from "./output";\nexport { input, output };\n`,
    ],
    ["types/input.d.ts", inputTypes(named)],
    ["types/output.d.ts", outputTypes(named)],
    ["numbers/package.json", `${JSON.stringify(numbers, null, 2)}\n`],
    ["numbers/index.d.ts", numeric(`\`\${number}\``)],
    ["numbers/legacy.d.ts", numeric("string")],
  ];
}
