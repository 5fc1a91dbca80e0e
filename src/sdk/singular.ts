// Type names must equal those of Pulumi's own bridge, so this gives the results of its inflector, not those
// of good English: `caches` becomes `cach`.

const INVARIABLE = /([nrlm]ese|ois|ss|us|series|news|alias|media)$|^(chassis|species|headquarters)$/i;

/** The first ending that fits decides. */
const ENDINGS: readonly (readonly [RegExp, string])[] = [
  [/(?<=quiz)zes$/i, ""],
  [/(?<=matr)ices$/i, "ix"],
  [/(?<=vert|ind)ices$/i, "ex"],
  [/(?<=alumn|bacill|cact|foc|fung|nucle|radi|stimul|syllab|termin|vir)i$/i, "us"],
  [/(?<=cris|(?<![ftw])ax|test|(?:analy|diagno|^ba|parenthe|progno|synop|the)s)es$/i, "is"],
  [/(?<=shoe|slave|ouse|movie|tive|^cookie)s$/i, ""],
  [/(?<=alias|o|[^a]us|x|ch|ss|sh)es$/i, ""],
  [/(?<=[ml])ice$/i, "ouse"],
  [/(?<=[^aeiouy]|qu)ies$/i, "y"],
  [/(?<=[lre])ves$/i, "f"],
  [/(?<=[^fo])ves$/i, "fe"],
  [/(?<=[ti])a$/i, "um"],
  [/(?<=p)eople$/i, "erson"],
  [/(?<=m)en$/i, "an"],
  [/(?<=child)ren$/i, ""],
  [/(?<=.)s$/, ""],
];

export function singular(name: string): string {
  if (INVARIABLE.test(name) && !/menus$/i.test(name)) return name;
  const rule = ENDINGS.find(([ending]) => ending.test(name));
  return rule ? name.replace(...rule) : name;
}
