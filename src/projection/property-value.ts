/** A value as the Pulumi engine holds it. Objects are `Map`s, because a key may be `__proto__`. */
export type PropertyValue = null | boolean | number | string | readonly PropertyValue[] | PropertyMap | Special;

export type PropertyMap = ReadonlyMap<string, PropertyValue>;

export type Special =
  | { readonly special: "secret"; readonly value: PropertyValue }
  | { readonly special: "unknown" }
  /** An asset or an archive, which Terraform has no type for. */
  | { readonly special: "asset"; readonly hash?: PropertyValue; readonly isArchive?: boolean };

export const COMPUTED: Special = { special: "unknown" };

/**
 * Pulumi's Node SDK drops a map key named `__proto__` on its way to the engine. The generated SDK sends this
 * key in its place, and the plugin turns it back.
 */
export const ESCAPED_PROTO_KEY = "spandrel:4f1d6c0e:__proto__";

export const isMap = (value: PropertyValue): value is PropertyMap => value instanceof Map;

export const isArray = (value: PropertyValue): value is readonly PropertyValue[] => Array.isArray(value);

export const isSpecial = (value: PropertyValue): value is Special =>
  typeof value === "object" && value !== null && "special" in value;

export const isSecret = (value: PropertyValue): value is Special & { special: "secret" } =>
  isSpecial(value) && value.special === "secret";

export const secret = (value: PropertyValue): PropertyValue => (isSecret(value) ? value : { special: "secret", value });

/** The value without the secret around it. Secrets further down stay. */
export const reveal = (value: PropertyValue): PropertyValue => (isSecret(value) ? reveal(value.value) : value);

/** The value one step down, through a secret; null where there is none. */
export function propertyAt(value: PropertyValue, step: string | number): PropertyValue {
  const plain = reveal(value);
  if (typeof step === "number") return isArray(plain) ? (plain[step] ?? null) : null;
  return isMap(plain) ? (plain.get(step) ?? null) : null;
}

/** The keys or positions directly inside a value, through a secret. */
export function stepsOf(value: PropertyValue): (string | number)[] {
  const plain = reveal(value);
  return isArray(plain) || isMap(plain) ? [...plain.keys()] : [];
}

export const containsSecret = (value: PropertyValue): boolean =>
  isSecret(value) || stepsOf(value).some((step) => containsSecret(propertyAt(value, step)));

const assetHash = (value: PropertyValue): PropertyValue =>
  isSpecial(value) && value.special === "asset" ? (value.hash ?? null) : null;

/** Whether two values are the same, secret or not. As in the engine, assets are compared by their hashes. */
export function sameProperties(left: PropertyValue, right: PropertyValue): boolean {
  const [a, b] = [reveal(left), reveal(right)];
  if (assetHash(a)) return assetHash(a) === assetHash(b);
  if (!(isMap(a) && isMap(b)) && !(isArray(a) && isArray(b) && a.length === b.length)) return a === b;
  return [...new Set([...stepsOf(a), ...stepsOf(b)])].every((step) =>
    sameProperties(propertyAt(a, step), propertyAt(b, step)),
  );
}

export const containsUnknown = (value: PropertyValue): boolean =>
  reveal(value) === COMPUTED || stepsOf(value).some((step) => containsUnknown(propertyAt(value, step)));
