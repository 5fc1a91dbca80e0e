import type { Provider } from "../lifecycle/provider.js";
import { providerClient } from "./client.js";
import { connect } from "./connection.js";
import { fetchSchema, requestSchema } from "./fetch-schema.js";
import { type StartOptions, startProcess } from "./process.js";
import { cachedSchema } from "./schema-cache.js";

export interface RunningProvider {
  readonly provider: Provider;
  close(): Promise<void>;
}

/** Starts a provider binary, not yet configured. One process holds one configuration. */
export async function openProvider(binary: string, options: StartOptions): Promise<RunningProvider> {
  const connection = connect(binary, await startProcess(binary, options));
  try {
    let asked = false;
    const schema = await cachedSchema(binary, () => {
      asked = true;
      return fetchSchema(connection);
    });
    if (!asked && !schema.capabilities.schemaOptional) await requestSchema(connection);
    return { provider: providerClient(connection, schema), close: connection.close };
  } catch (error) {
    await connection.close();
    throw error;
  }
}
