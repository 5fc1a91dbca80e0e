// Which stored objects an object's values name, as `bucket = "logs"` names the bucket whose ID is `logs`.
import { childAt, childrenOf, unwrap, type Value } from "../values/value.js";
import { groupBy } from "./group.js";
import type { PlannedResource } from "./plan.js";

/** The attributes by which other resources refer to an object. */
const HANDLES = ["id", "arn", "name", "self_link", "selfLink"];
/** A word that more objects than this go by, such as `default`, names none of them. */
const MOST_NAMESAKES = 64;

/** What `dependsOn` may call a resource. */
export const namesOf = ({ knownAs, change }: PlannedResource): readonly string[] =>
  knownAs ?? [change.address, change.previousAddress ?? []].flat();

export const dependsOn = (resource: PlannedResource, other: PlannedResource): boolean =>
  namesOf(other).some((name) => resource.dependsOn.includes(name));

export const handlesOf = (value: Value): string[] => [
  ...new Set(HANDLES.map((name) => childAt(value, name)).flatMap((each) => (typeof each === "string" && each) || [])),
];

/** Each string and number in a value, and the words in it: `arn:aws:s3:::logs/*` has the ARN and the name of a bucket. */
export function wordsIn(value: Value, words = new Set<string>()): Set<string> {
  const bare = unwrap(value);
  if (typeof bare === "string")
    for (const word of [bare, ...[/[^\s"',]+/g, /[\w.:-]+/g, /[\w.-]+/g].flatMap((each) => bare.match(each) ?? [])])
      words.add(word);
  else if (typeof bare === "object" && bare?.kind === "number") words.add(bare.text);
  else for (const [, child] of childrenOf(bare)) wordsIn(child, words);
  return words;
}

/** Gives the other objects that one top-level attribute of a stored object names. */
export function linksAmong(
  resources: readonly PlannedResource[],
): (resource: PlannedResource, attribute: string) => readonly PlannedResource[] {
  const byHandle = groupBy(resources, ({ change }) => handlesOf(change.old));
  const known = new Map<PlannedResource, Map<string, PlannedResource[]>>();
  return (resource, attribute) => {
    const own = known.get(resource) ?? new Map<string, PlannedResource[]>();
    known.set(resource, own);
    if (!own.has(attribute)) {
      const groups = Array.from(wordsIn(childAt(resource.change.old, attribute)), (word) => byHandle.get(word) ?? []);
      const named = groups.filter(({ length }) => length <= MOST_NAMESAKES).flat();
      own.set(
        attribute,
        [...new Set(named)].filter((each) => each !== resource),
      );
    }
    return own.get(attribute) ?? [];
  };
}
