import { isDeepStrictEqual } from "node:util";
import { editYaml } from "../yaml/edit.js";
import type { TextFile } from "../yaml/text.js";
import { type Config, type ProviderSpec, parseConfig } from "./config.js";

const EDITED_KEYS = ["source", "version", "path", "only"] as const;

/** `spandrel.yaml` with a provider's entry added or brought up to date. Only the keys that differ are touched. */
export function withProvider(config: Config, spec: ProviderSpec): Config {
  const old = config.providers.get(spec.name);
  const written = { ...spec, only: spec.only.length > 0 ? spec.only : undefined };
  const keys = EDITED_KEYS.filter((key) =>
    old ? !isDeepStrictEqual(old[key], spec[key]) : written[key] !== undefined,
  );
  return parseConfig(
    keys.reduce((file, key) => editYaml(file, ["providers", spec.name, key], written[key]), config.file),
  );
}

export function withoutProvider({ file, providers }: Config, name: string): TextFile {
  const shorter = editYaml(file, ["providers", name], undefined);
  return providers.size > 1 ? shorter : editYaml(shorter, ["providers"], undefined);
}
