import type { Fate, Forecast } from "../pulumi/forecast/fate.js";
import { ENCRYPTED } from "../pulumi/forecast/forecast.js";
import { EXPORT_COMMAND } from "../pulumi/state/export.js";
import { count, oneLine } from "./entries.js";

/** The worst first. */
const TITLES: readonly (readonly [Fate["kind"], string])[] = [
  ["unreadable", "Could not be read any more"],
  ["replace", "Would be replaced"],
  ["fail", "Would fail"],
  ["unknown", "Cannot tell"],
  ["update", "Would be updated"],
];

function line({ resource: { urn, type, protect }, kind, reason }: Forecast): string {
  const name = urn.split("::").slice(3).join("::");
  const guard = protect && kind === "replace" ? "; it is protected, so the run would stop" : "";
  return `  ${oneLine(`${name} (${type}): ${reason}${guard}`)}`;
}

export function renderForecast(forecasts: readonly Forecast[]): string {
  if (forecasts.length === 0) return "The export holds no resource of this provider.";
  const of = (kind: Fate["kind"]): Forecast[] => forecasts.filter((forecast) => forecast.kind === kind);
  const sections = TITLES.filter(([kind]) => of(kind).length > 0).map(([kind, title]) =>
    [`${title} (${of(kind).length})`, ...of(kind).map(line)].join("\n"),
  );
  const [same, stateOnly] = [of("same").length, of("state-only").length];
  const notes = [
    same + stateOnly > 0 &&
      `${count(same + stateOnly, "resource")} would stay as ${same + stateOnly > 1 ? "they are" : "it is"}.`,
    stateOnly > 0 && `For ${stateOnly} of these, one update would add the new names to the stored state.`,
    forecasts.some(({ reason }) => reason === ENCRYPTED.reason)
      ? `Spandrel keeps each resource's state in a secret. Export it in the clear with \`${EXPORT_COMMAND}\`, and delete that file afterwards.`
      : "This goes by stored inputs, with no refresh, and older Pulumi versions store no ignoreChanges or replaceOnChanges. Run `pulumi preview` before `pulumi up`.",
  ];
  return [...sections, notes.filter(Boolean).join("\n")].join("\n\n");
}
