import { EXPORT_COMMAND } from "../pulumi/state/export.js";
import { oneLine } from "../text/neutral.js";
import { count } from "../text/numbers.js";
import { parseUrn } from "../text/urn.js";
import { ENCRYPTED, type ResourceForecast as Forecast } from "../upgrade/forecast/forecast.js";

/** The worst first. */
const TITLES: readonly (readonly [Forecast["kind"], string])[] = [
  ["unreadable", "Could not be read any more"],
  ["replace", "Would be replaced"],
  ["fail", "Would fail"],
  ["unknown", "Cannot tell"],
  ["update", "Would be updated"],
];

function line({ resource: { urn, type, protect }, kind, reason, endsWithRefresh }: Forecast): string {
  const name = parseUrn(urn).name;
  const protection = protect && kind === "replace" ? "; it is protected, so the run would stop" : "";
  return `  ${oneLine(`${name} (${type}): ${reason}${protection}${endsWithRefresh ? "; not after a refresh" : ""}`)}`;
}

export function renderForecast(forecasts: readonly Forecast[]): string {
  if (forecasts.length === 0) return "The export holds no resource of this provider.";
  const of = (kind: Forecast["kind"]): Forecast[] => forecasts.filter((forecast) => forecast.kind === kind);
  const sections = TITLES.filter(([kind]) => of(kind).length > 0).map(([kind, title]) =>
    [`${title} (${of(kind).length})`, ...of(kind).map(line)].join("\n"),
  );
  const [same, stateOnly] = [of("same").length, of("state-only").length];
  const refreshed = forecasts.filter(({ endsWithRefresh }) => endsWithRefresh).length;
  const notes = [
    refreshed > 0 &&
      `Run \`pulumi refresh\` after the upgrade, and the change to ${count(refreshed, "resource")} vanishes: the new version only wants to read what it has not stored yet.`,
    same + stateOnly > 0 &&
      `${count(same + stateOnly, "resource")} would stay as ${same + stateOnly > 1 ? "they are" : "it is"}.`,
    stateOnly > 0 && `For ${stateOnly} of these, one update would add the new names to the stored state.`,
    forecasts.some(({ reason }) => reason === ENCRYPTED.reason)
      ? `Spandrel keeps each resource's state in a secret. Export it in the clear with \`${EXPORT_COMMAND}\`, and delete that file afterwards.`
      : "This goes by stored inputs and state, and older Pulumi versions store no ignoreChanges or replaceOnChanges. Run `pulumi preview` before `pulumi up`.",
  ];
  return [...sections, notes.filter(Boolean).join("\n")].join("\n\n");
}
