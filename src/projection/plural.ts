// Property names must equal those of Pulumi's own bridge, so this gives the results of its inflector
// (github.com/pulumi/inflector), not those of good English. General libraries differ from it on real schemas.

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Whole names only: `child` becomes `children`, but `max_cow` follows the endings. */
const IRREGULAR = new Map(
  words(`
    atlas:atlases beef:beefs cafe:cafes genus:genera graffito:graffiti foot:feet goose:geese hero:heroes loaf:loaves
    money:monies mythos:mythoi numen:numina ox:oxen penis:penises potato:potatoes tooth:teeth trilby:trilbys turf:turfs
  `).map((pair) => pair.split(":") as [string, string]),
);

const INVARIABLE = new Set(
  words(`
    bison bream buffalo cantus carp chassis cod coitus djinn eland elk equipment flounder graffiti information
    mackerel moose nexus people rice salmon swine trout tuna whiting wildebeest
  `),
);
const INVARIABLE_ENDING = /(media|[nrlm]ese|deer|fish|pox|sheep)$/;

/** The first ending that fits decides. */
const ENDINGS: readonly (readonly [RegExp, string])[] = [
  [/(?<=quiz)$/, "zes"],
  [/(?<=[ml])ouse$/, "ice"],
  [/(?<=matr|vert|ind)[ie]x$/, "ices"],
  [/(?<=alumn|bacill|cact|foc|fung|nucle|radi|stimul|syllab|termin|vir)us$/, "i"],
  [/(?<=x|ch|ss|sh|us|alias|buffalo|tomato)$/, "es"],
  [/(?<=[^aeiouy]|qu)y$/, "ies"],
  [/(?<=[^f])fe$|(?<=[lre])f$/, "ves"],
  [/(?<=s|ax|test)is$/, "es"],
  [/(?<=[ti])um$/, "a"],
  [/person$/, "people"],
  [/man$/, "men"],
  [/(?<=child)$/, "ren"],
  [/(?<!s)$/, "s"],
];

/** The plural of a snake_case name. A name that ends in a lone `s` is its own plural. */
export function plural(name: string): string {
  const irregular = IRREGULAR.get(name);
  if (irregular) return irregular;
  if (INVARIABLE.has(name) || INVARIABLE_ENDING.test(name)) return name;
  const rule = ENDINGS.find(([ending]) => ending.test(name));
  return rule ? name.replace(...rule) : name;
}
