// Whether one object lies inside another, as far as their values tell. To depend on an object is not to lie in it: a
// database depends on its parameter group, and on the `random_id` in its name.
import { childAt, childrenOf, unwrap, type Value } from "../values/value.js";
import { handlesOf } from "./links.js";
import type { PlannedResource } from "./plan.js";

/** The kinds of object that hold others. */
const CONTAINERS = (
  "account backend bucket catalog cluster compartment database dataset domain environment file_system folder instance " +
  "key_ring keyspace mount namespace organization parent pool project realm repository resource_group schema server " +
  "store table topic vault workspace zone"
).split(" ");

/** Such as `server_id`, `storage_account_name` or `cluster`. */
const REFERENCE = new RegExp(`(?:^|_)(${CONTAINERS.join("|")})(?:_(?:id|name|arn|identifier))?$`);
/** `service_account`, `source_database_id` and `dead_letter_topic` name something that the object only uses. */
const USED = /(^|_)(service|source|target|destination|restore|replicate|dead_letter|logs?|logging)_/;

const snakeCase = (name: string): string => name.replaceAll(/(?<=[a-z\d])(?=[A-Z])/g, "_").toLowerCase();

const textAt = (value: Value, name: string): string => {
  const child = unwrap(childAt(value, name));
  return typeof child === "string" ? child : "";
};

/** Kubernetes keeps an object's namespace in its `metadata`. */
function attributesOf(value: Value): [string, Value][] {
  const metadata = unwrap(childAt(value, "metadata"));
  return [value, metadata, childAt(metadata, 0)].flatMap((each) =>
    Array.from(childrenOf(unwrap(each)), ([name, child]): [string, Value] => [snakeCase(String(name)), unwrap(child)]),
  );
}

export function liesIn({ change: child }: PlannedResource, { change: parent }: PlannedResource): boolean {
  // Azure's and Google's IDs are paths.
  const id = textAt(parent.old, "id");
  if (id.includes("/") && textAt(child.old, "id").toLowerCase().startsWith(`${id.toLowerCase()}/`)) return true;

  const handles = handlesOf(parent.old);
  const kind = `_${snakeCase(parent.terraform?.type ?? parent.type).replaceAll(/\W/g, "_")}_`;
  return attributesOf(child.old).some(([name, value]) => {
    const noun = USED.test(name) ? undefined : REFERENCE.exec(name)?.[1];
    if (noun === undefined || typeof value !== "string") return false;
    const isParents = handles.includes(value) || value === textAt(parent.old, `${noun}_id`);
    return value !== "" && isParents && (noun === "parent" || kind.includes(`_${noun}_`));
  });
}
