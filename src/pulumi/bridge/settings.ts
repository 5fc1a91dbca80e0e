import { UserError } from "../../errors/user-error.js";
import { checked } from "../../lifecycle/diagnostics.js";
import {
  containsSecret,
  isSecret,
  type PropertyMap,
  type PropertyValue,
  reveal,
  sameProperties,
  secret,
} from "../../projection/property-value.js";
import { markSensitive, secrecyOf } from "../../projection/secrecy.js";
import { flipsWithin, type ObjectShape, propertyNamed } from "../../projection/shape.js";
import { type Conversion, formatInputDiagnostic, toConfig } from "../../projection/to-config.js";
import { equal } from "../../values/equality.js";
import { type ExactJson, JsonNumber, parseExactJson } from "../../values/json.js";
import { parseNumber, toDouble } from "../../values/number.js";
import { childAt, isWhollyKnown } from "../../values/value.js";
import type { Difference } from "../protocol/difference.js";
import { Redactor } from "../protocol/redactor.js";
import { interpretObject } from "../protocol/struct.js";
import type { Checked } from "./check.js";
import { ProgramNames } from "./program-names.js";
import type { Bridge, Session } from "./session.js";

/** What the engine keeps among a provider's inputs for itself. */
const ENGINE_KEYS = new Set(["version", "pluginDownloadURL", "pluginChecksums", "parameterization"]);

function fromExactJson(json: ExactJson): PropertyValue {
  if (json instanceof JsonNumber) {
    const number = parseNumber(json.text);
    return (number && toDouble(number)) ?? json.text;
  }
  if (Array.isArray(json)) return json.map(fromExactJson);
  return json instanceof Map
    ? interpretObject(new Map([...json].map(([key, item]) => [key, fromExactJson(item)])))
    : json;
}

function parseSetting(value: PropertyValue): PropertyValue {
  const text = reveal(value);
  if (typeof text !== "string") return value;
  try {
    const parsed = fromExactJson(parseExactJson(text));
    return isSecret(value) ? secret(parsed) : parsed;
  } catch {
    // The conversion then says what was expected in place of a string.
    return value;
  }
}

/** A provider's own settings. Stack configuration and most SDKs send all that is not a string as JSON text. */
export function readSettings(shape: ObjectShape, inputs: PropertyMap): PropertyMap {
  const own = [...inputs].filter(([name]) => !ENGINE_KEYS.has(name));
  const isText = (name: string): boolean => (propertyNamed(shape, name)?.shape.kind ?? "string") === "string";
  return markSensitive(shape, new Map(own.map(([name, value]) => [name, isText(name) ? value : parseSetting(value)])));
}

const problemsOf = ({ problems }: Conversion): string[] => problems.map(formatInputDiagnostic);

export async function checkSettings(session: Session, urn: string, news: PropertyMap): Promise<Checked> {
  const { pkg, provider } = await session.started;
  const settings = readSettings(pkg.config, news);
  session.redactor.learn(settings);
  const asked = reveal(news.get("version") ?? null);
  if (typeof asked === "string" && asked !== pkg.version)
    session.log.warn(
      `The SDK of ${pkg.name} is for ${asked}, but the plugin runs ${pkg.version}. Run \`spandrel install\`, and then your package manager's install.`,
    );
  const inputs = new Map(
    [...news].map(([name, value]) => [name, containsSecret(settings.get(name) ?? null) ? secret(value) : value]),
  );
  const conversion = toConfig(pkg.config, settings);
  for (const warning of conversion.warnings) session.log.warn(formatInputDiagnostic(warning), urn);
  if (conversion.problems.length > 0) return { inputs, failures: problemsOf(conversion) };

  // This one call comes with its secrets unmarked, so no value may be repeated.
  const everyValue = new Redactor("[value]");
  everyValue.learn(secret(settings));
  const programNames = new ProgramNames(pkg.config, [settings]);
  const failures: string[] = [];
  for (const diagnostic of (await provider.validateConfig(conversion.config)).diagnostics) {
    const [summary, detail] = [everyValue.redact(diagnostic.summary), everyValue.redact(diagnostic.detail)];
    const text = programNames.diagnostic({ ...diagnostic, summary, detail });
    if (diagnostic.severity === "error") failures.push(text);
    else session.log.warn(text, urn);
  }
  if (failures.length === 0) session.validSettings = conversion.config;
  return { inputs, failures };
}

/** Never a replacement, which would replace every resource of the provider. */
export function diffSettings(shape: ObjectShape, olds: PropertyMap, news: PropertyMap): Difference {
  const [oldSettings, newSettings] = [readSettings(shape, olds), readSettings(shape, news)];
  const [before = null, after = null] = [oldSettings, newSettings].map((side) => toConfig(shape, side).config);
  // One SDK sends a setting as JSON text, and another as it is.
  const isRespelt = (name: string): boolean =>
    typeof reveal(olds.get(name) ?? null) !== typeof reveal(news.get(name) ?? null) &&
    oldSettings.has(name) &&
    containsSecret(olds.get(name) ?? null) === containsSecret(news.get(name) ?? null) &&
    sameProperties(oldSettings.get(name) ?? null, newSettings.get(name) ?? null);
  const onlyRenamed = (name: string): boolean => {
    const key = propertyNamed(shape, name)?.field.name ?? "";
    const value = childAt(after, key);
    return flipsWithin(shape.kept?.fields?.get(key)) && isWhollyKnown(value) && equal(childAt(before, key), value);
  };
  const names = [...new Set([...olds.keys(), ...news.keys()])].filter((name) => !onlyRenamed(name) && !isRespelt(name));
  const leaves = names
    .filter((name) => !sameProperties(olds.get(name) ?? null, news.get(name) ?? null))
    .map(
      (name) =>
        ({
          path: [name],
          kind: !olds.has(name) ? "add" : news.has(name) ? "update" : "delete",
          replaces: false,
          againstInputs: true,
        }) as const,
    );
  return { action: leaves.length > 0 ? "update" : "none", leaves, deleteFirst: false };
}

export async function applySettings(session: Session, { pkg, provider }: Bridge, args: PropertyMap): Promise<void> {
  const settings = readSettings(pkg.config, args);
  session.secretSettings = secrecyOf(pkg.config, settings);
  session.redactor.learn(settings);
  const conversion = toConfig(pkg.config, settings);
  // These may be stored settings, and `CheckConfig` has refused a retired name in any others.
  if (conversion.problems.some(({ retired }) => !retired)) {
    // Dropping a setting instead could point a delete at another account or region.
    const advice =
      "If these are the settings stored for an earlier provider version, correct the program and run `pulumi up` first.";
    throw new UserError(
      [`the settings of the ${pkg.name} provider are not valid:`, ...problemsOf(conversion), advice].join("\n"),
    );
  }
  const programNames = new ProgramNames(pkg.config, [settings]);
  try {
    // Asking twice would cost seconds: aws takes that long over one `endpoints` block.
    if (!equal(conversion.config, session.validSettings))
      checked(await provider.validateConfig(conversion.config), () => {});
    checked(await provider.configure(conversion.config), (warning) =>
      session.log.warn(programNames.diagnostic(warning)),
    );
  } catch (error) {
    const cause = programNames.error(error);
    throw cause instanceof UserError
      ? new UserError(`the ${pkg.name} provider could not be configured: ${cause.message}`)
      : cause;
  }
}
