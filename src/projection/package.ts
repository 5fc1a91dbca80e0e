import { isAdmitted } from "../schema/glob.js";
import type { Catalog, ProviderSchema } from "../schema/model.js";
import { type FunctionShape, functionShape } from "./function-shape.js";
import { type KeptNames, NO_KEPT_NAMES } from "./kept-names.js";
import { firstFree, lowerFirst, pascalCase } from "./names.js";
import { resourceShape } from "./resource-shape.js";
import { type ObjectShape, objectShape } from "./shape.js";

/** A resource, data source or function of a package. */
export interface Member<S> {
  /** Terraform's name, such as `azurerm_mssql_server`. */
  readonly type: string;
  /** Such as `MssqlServer` or `getClientConfig`. */
  readonly name: string;
  readonly token: string;
  /** Whether `only` leaves it in the schema and the SDK. The plugin serves all, since state may hold any. */
  readonly listed: boolean;
  /** Parses the type's schema on first use. */
  readonly shape: S;
}

/** A provider as a Pulumi package. The maps are by token, in order of Terraform name. */
export interface Package extends Pick<PackageSource, "source" | "typeNames"> {
  readonly name: string;
  readonly version: string;
  readonly schema: ProviderSchema;
  readonly config: ObjectShape;
  readonly resources: ReadonlyMap<string, Member<ObjectShape>>;
  readonly dataSources: ReadonlyMap<string, Member<ObjectShape>>;
  readonly functions: ReadonlyMap<string, Member<FunctionShape>>;
}

export interface PackageSource {
  readonly name: string;
  readonly version: string;
  readonly schema: ProviderSchema;
  /** Globs over Terraform names; none means everything. */
  readonly only?: readonly string[] | undefined;
  readonly kept?: KeptNames | undefined;
  /** The provider's address, for links to its pages. */
  readonly source?: string | undefined;
  /** The lock's `types`: the names that nested types keep from earlier versions. */
  readonly typeNames?: Readonly<Record<string, string>> | undefined;
}

/** The first word that most types share. It need not be the package's name: `google-beta` has `google_` types. */
function typePrefix({ resources, dataSources }: ProviderSchema): string {
  const counts = new Map<string, number>();
  for (const type of [...resources.names, ...dataSources.names]) {
    const [word = ""] = type.split("_");
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return `${[...counts].sort(([, a], [, b]) => b - a)[0]?.[0]}_`;
}

export function projectPackage({
  name: pkg,
  version,
  schema,
  only = [],
  kept = NO_KEPT_NAMES,
  source,
  typeNames,
}: PackageSource): Package {
  const prefix = typePrefix(schema);
  const nounOf = (type: string): string => (type.startsWith(prefix) && type.slice(prefix.length)) || type;

  // Without regard to case, as each name becomes a file in most SDKs.
  const classes = new Set(["provider"]);
  const invokes = new Set<string>();

  function members<T, S>(
    catalog: Catalog<T>,
    taken: Set<string>,
    keptName: (type: string) => string | undefined,
    namesFor: (type: string) => string[],
    shapeFor: (entry: T, type: string) => S,
  ): Map<string, Member<S>> {
    for (const name of catalog.names.flatMap((type) => keptName(type) ?? [])) taken.add(name.toLowerCase());
    const entries = catalog.names.map((type): [string, Member<S>] => {
      const name = keptName(type) ?? firstFree(namesFor(type), (candidate) => taken.has(candidate.toLowerCase()));
      taken.add(name.toLowerCase());
      const token = `${pkg}:index/${lowerFirst(name)}:${name}`;
      let shape: S | undefined;
      const member = {
        type,
        name,
        token,
        listed: isAdmitted(only, type),
        get shape(): S {
          shape ??= shapeFor(catalog.get(type) as T, type);
          return shape;
        },
      };
      return [token, member];
    });
    return new Map(entries);
  }

  return {
    name: pkg,
    version,
    schema,
    source,
    typeNames,
    config: objectShape(schema.config, kept("provider", "")),
    resources: members(
      schema.resources,
      classes,
      (type) => kept("resource", type)?.forms?.[0]?.name,
      (type) => [pascalCase(nounOf(type) === "provider" ? `${pkg}_provider` : nounOf(type))],
      ({ block }, type) => resourceShape(block, pkg, nounOf(type), kept("resource", type)),
    ),
    dataSources: members(
      schema.dataSources,
      invokes,
      (type) => kept("data", type)?.forms?.[0]?.name,
      (type) => [pascalCase(`get_${nounOf(type)}`).replace(/^G/, "g")],
      ({ block }, type) => objectShape(block, kept("data", type)),
    ),
    functions: members(
      schema.functions,
      invokes,
      () => undefined,
      (type) => [lowerFirst(pascalCase(type)), lowerFirst(pascalCase(`${type}_function`))],
      functionShape,
    ),
  };
}
