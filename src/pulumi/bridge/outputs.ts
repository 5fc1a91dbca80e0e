import type { Instance } from "../../lifecycle/provider.js";
import { isStable, store } from "../../lifecycle/stored.js";
import { hiddenItems } from "../../projection/hidden-items.js";
import {
  COMPUTED,
  containsSecret,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  propertyAt,
  secret,
  stepsOf,
} from "../../projection/property-value.js";
import { holdsSecretText, isSecretFree, type Secrecy, secrecyOf, withCopiesOf } from "../../projection/secrecy.js";
import { flipsWithin, propertyNamed } from "../../projection/shape.js";
import { hasTerraformId, TERRAFORM_ID } from "../../projection/terraform-id.js";
import { toOutputs, toProperty } from "../../projection/to-properties.js";
import { childAt, isEmpty, type Value } from "../../values/value.js";
import { RECORD_KEY, type StateRecord, writeRecord } from "../state/record.js";
import type { Resource } from "./resource.js";
import { lacksForm, secretUnderOneName } from "./two-names.js";

/** As in Pulumi's own bridge. The engine needs some ID, and Spandrel itself goes by the record. */
const NO_ID = "missing ID";
const SECRET_ID = "secret ID";

/** Whether every object of a type has this ID. Providers write `none` or `-` where they have none to give. */
export const isPlaceholderId = (id: string): boolean => [NO_ID, SECRET_ID, "none", "-"].includes(id);

export function idOf({ shape }: Resource, state: Value): string {
  const id = toProperty({ kind: "dynamic" }, childAt(state, "id"));
  if (shape.block.fields.get("id")?.sensitive) return SECRET_ID;
  return (typeof id === "string" || typeof id === "number") && id !== "" ? String(id) : NO_ID;
}

/** Undefined for an ID that says nothing, or that repeats a secret. */
export function shownId(resource: Resource, state: Value): string | undefined {
  const id = idOf(resource, state);
  return isPlaceholderId(id) || resource.session.redactor.redact(id) !== id ? undefined : id;
}

/** The any-provider bridge gives no ID for a numeric one (fixMissingID in pkg/tfbridge/tokens/fixups.go). Dependents hold that. */
export const refreshedId = (resource: Resource, stored: string, before: Value, after: Value): string =>
  stored === NO_ID && idOf(resource, before) !== NO_ID ? NO_ID : idOf(resource, after);

/**
 * A computed value that was secret stays so, as the provider may go on reporting what the program no longer says:
 * an input that it has stopped setting, or a copy of one that it has changed.
 */
export function secrecyFor(
  { session, shape }: Resource,
  inputs: PropertyMap,
  oldOutputs: PropertyMap = new Map(),
): Secrecy {
  const lingering = [...oldOutputs].filter(([name, value]) => {
    const field = propertyNamed(shape, name)?.field;
    return field?.computed && !field.sensitive && !inputs.has(name) && containsSecret(value);
  });
  const given = [...inputs, ...secretUnderOneName(shape, oldOutputs)];
  const onceGiven = lingering.filter(([name]) => propertyNamed(shape, name)?.field.optional);
  const secrecy = withCopiesOf(session.secretSettings, secrecyOf(shape, new Map([...onceGiven, ...given])));
  // A copy has more in it than the secret, which is not to be hidden wherever else it stands.
  return lingering.length > onceGiven.length
    ? { ...secrecy, places: secrecyOf(shape, new Map([...lingering, ...given])).places }
    : secrecy;
}

/** All that is or was secret in a resource, for a message that shows both its old and its new values. */
export function secrecyOfBoth(
  { session, shape }: Resource,
  { inputs, oldInputs, outputs }: Record<"inputs" | "oldInputs" | "outputs", PropertyMap>,
): Secrecy {
  const shown = new Map([...outputs].filter(([name]) => name !== RECORD_KEY));
  return withCopiesOf(session.secretSettings, secrecyOf(shape, [inputs, oldInputs, shown]));
}

function terraformIdOf({ shape }: Resource, state: Value, secrecy: Secrecy): PropertyValue {
  const id = toProperty({ kind: "dynamic" }, childAt(state, "id"));
  if (typeof id !== "string" && typeof id !== "number") return id === COMPUTED ? id : null;
  const isHidden = shape.block.fields.get("id")?.sensitive || holdsSecretText(secrecy, String(id));
  return isHidden ? secret(String(id)) : String(id);
}

/** The outputs of a state or a plan, without a record. */
export function viewOf(resource: Resource, state: Value, secrecy: Secrecy): Map<string, PropertyValue> {
  const outputs = toOutputs(resource.shape, state, secrecy);
  for (const warning of hiddenItems(resource.shape, state)) resource.session.log.warn(warning, resource.urn);
  const id = idOf(resource, state);
  if (hasTerraformId(resource.shape)) outputs.set(TERRAFORM_ID, terraformIdOf(resource, state, secrecy));
  return id === NO_ID ? outputs : outputs.set("id", holdsSecretText(secrecy, id) ? secret(id) : id);
}

/** The outputs to store. */
export async function outputsOf(
  resource: Resource,
  instance: Instance,
  secrecy: Secrecy,
  { hasFailed, ...marks }: Partial<Pick<StateRecord, "tainted" | "drifted">> & { hasFailed?: boolean } = {},
): Promise<PropertyMap> {
  const { build, type, provider } = resource;
  const stored = store(provider.schema, type, instance);
  // One call now saves one in every later run. The object exists, so no failure of that call may lose its state.
  const stableUnder = !hasFailed && (await isStable(provider, type, stored).catch(() => false)) ? build : undefined;
  const record = writeRecord({ type, stored, tainted: false, drifted: [], stableUnder, ...marks });
  return viewOf(resource, instance.state, secrecy).set(RECORD_KEY, record);
}

/** Whether `stored` shows in the clear something that `wanted` keeps secret. */
function exposes(stored: PropertyValue, wanted: PropertyValue): boolean {
  if (stored === null || isSecret(stored)) return false;
  return (
    isSecret(wanted) || stepsOf(wanted).some((step) => exposes(propertyAt(stored, step), propertyAt(wanted, step)))
  );
}

/**
 * Why the stored outputs of an unchanged object must be written again, if they must. Without an update,
 * the engine keeps them as they are.
 */
export function whyOutdated(
  { session, shape }: Resource,
  state: Value,
  inputs: PropertyMap,
  stored: PropertyMap,
): string | undefined {
  const own = secrecyOf(shape, new Map([...inputs, ...secretUnderOneName(shape, stored)]));
  const secrecy = withCopiesOf(session.secretSettings, own);
  if (isSecretFree(secrecy) && !flipsWithin(shape.kept)) return undefined;
  const wanted = toOutputs(shape, state, secrecy);
  if (lacksForm(shape, stored, wanted)) return "a property has gained a second name";
  // The engine itself hides an output whose input is secret as a whole.
  const exposed =
    !isSecretFree(secrecy) &&
    [...wanted].some(
      ([name, value]) => !isSecret(inputs.get(name) ?? null) && exposes(stored.get(name) ?? null, value),
    );
  return exposed ? "a value has become secret" : undefined;
}

/** Whether a newer provider has a value for an output that was not there when these were stored. */
export function lacksOutputs({ shape }: Resource, state: Value, stored: PropertyMap): boolean {
  return [...shape.properties.values()].some(
    ({ name, field, output }) => output !== "never" && !stored.has(name) && !isEmpty(childAt(state, field.name)),
  );
}
