import { isDeepStrictEqual } from "node:util";
import { editList, editYaml } from "../../yaml/edit.js";
import type { TextFile } from "../../yaml/text.js";
import { type Config, type ProviderSpec, parseConfig } from "./config.js";

/** `spandrel.yaml` with a provider's entry added or brought up to date. Only the keys that differ are touched. */
export function withProvider(config: Config, spec: ProviderSpec): Config {
  const old = config.providers.get(spec.name);
  const at = (key: string): string[] => ["providers", spec.name, key];
  let { file } = config;
  for (const key of ["source", "version", "path"] as const) {
    if (old?.[key] !== spec[key]) file = editYaml(file, at(key), spec[key]);
  }
  if (!isDeepStrictEqual(old?.only ?? [], spec.only)) file = editList(file, at("only"), spec.only);
  return parseConfig(file);
}

export function withoutProvider({ file, providers }: Config, name: string): TextFile {
  const shorter = editYaml(file, ["providers", name], undefined);
  return providers.size > 1 ? shorter : editYaml(shorter, ["providers"], undefined);
}
