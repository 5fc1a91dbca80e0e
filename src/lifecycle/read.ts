import { UserError } from "../errors/user-error.js";
import { unknownsAsNull } from "../values/transform.js";
import type { Value } from "../values/value.js";
import { checked, type Warn } from "./diagnostics.js";
import { normalizeState } from "./normalize.js";
import { dataSchema, type Instance, type Provider, resourceSchema } from "./provider.js";

/** The object as it is now; its state is null if it is gone. */
export async function refresh(provider: Provider, type: string, current: Instance, warn: Warn): Promise<Instance> {
  const { result } = checked(await provider.read(type, current), warn);
  return {
    ...result,
    state: unknownsAsNull(normalizeState(resourceSchema(provider.schema, type).block, result.state)),
  };
}

/** What a provider makes of an import ID: a stub, which says nothing yet of whether the object exists. */
export async function importStub(provider: Provider, type: string, id: string, warn: Warn): Promise<Instance> {
  const [stub, ...others] = checked(await provider.import(type, id), warn).stubs;
  if (!stub) throw new UserError(`the provider found no ${type} to import under this ID`);
  if (others.length > 0)
    throw new UserError(
      `this ID stands for ${others.length + 1} objects of type ${type}; import each under its own ID`,
    );
  return stub;
}

export async function readData(provider: Provider, type: string, config: Value, warn: Warn): Promise<Value> {
  checked(await provider.validateData(type, config), warn);
  const { value } = checked(await provider.readData(type, config), warn);
  if (value === null) throw new UserError(`the provider returned nothing for the data source ${type}`);
  return unknownsAsNull(normalizeState(dataSchema(provider.schema, type).block, value));
}
