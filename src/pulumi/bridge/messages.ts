// A decision of the policy, as the user of a Pulumi program reads it.
import { UserError } from "../../errors/user-error.js";
import { DiagnosticsError } from "../../lifecycle/diagnostics.js";
import { isRuled, type Reason } from "../../lifecycle/reason.js";
import type { ValueFormat } from "../../policy/explain.js";
import { mayBe } from "../../policy/reasons.js";
import { toPropertyPath } from "../../projection/paths.js";
import { containsSecret, isSecret, type PropertyValue, propertyAt } from "../../projection/property-value.js";
import type { Secrecy } from "../../projection/secrecy.js";
import { toOutputs } from "../../projection/to-properties.js";
import { fieldsAlong } from "../../schema/walk.js";
import { type Change, changesBetween } from "../../values/changes.js";
import { formatPath, type Path } from "../../values/path.js";
import { childAt, childrenOf, isObject, isUnknown, unwrap, type Value } from "../../values/value.js";
import { backstopFor } from "../gate/backstop.js";
import { howToGetPast, howToImport, type Occasion } from "../protocol/advice.js";
import { shownId } from "./outputs.js";
import type { Resource } from "./resource.js";

/** A stored object and what is to become of it, with all that the program keeps secret in either. */
export interface Transition {
  readonly old: Value;
  readonly now: Value;
  readonly secrecy: Secrecy;
}

const LONGEST_VALUE_SHOWN = 200;

function formatValue(wrapped: Value): string {
  const value = unwrap(wrapped);
  if (isUnknown(value)) return "(known after apply)";
  if (typeof value !== "object" || value === null) {
    const isLong = typeof value === "string" && value.length > LONGEST_VALUE_SHOWN;
    return isLong ? `a text of ${value.length} characters` : JSON.stringify(value);
  }
  if (value.kind === "number") return value.text;
  const count = [...childrenOf(value)].length;
  return count > 0 ? `${count} item${count > 1 ? "s" : ""}` : isObject(value) ? "{}" : "[]";
}

/** Any member of an array may be the one at hand, since outputs list a set in an order of their own. */
function mayBeSecret(value: PropertyValue, [step, ...rest]: Path): boolean {
  if (isSecret(value) || typeof step !== "string") return containsSecret(value);
  return mayBeSecret(propertyAt(value, step), rest);
}

/** Writes the two values of a change, unless either may be secret. */
function changeFormat(
  { shape }: Resource,
  { old, now, secrecy }: Transition,
): (change: Change) => ReturnType<ValueFormat> {
  const views = [old, now].map((state) => toOutputs(shape, state, secrecy));
  return ({ path, before, after }) => {
    const isSensitive = fieldsAlong(shape.block, path).some(({ sensitive, writeOnly }) => sensitive || writeOnly);
    if (isSensitive || views.some((view) => mayBeSecret(view, toPropertyPath(shape, path, views)))) return undefined;
    return [formatValue(before), formatValue(after)];
  };
}

function valueFormat(resource: Resource, transition: Transition): ValueFormat {
  const changes = new Map(changesBetween(transition.old, transition.now).map((one) => [formatPath(one.path), one]));
  const format = changeFormat(resource, transition);
  return (path) => {
    const change = changes.get(formatPath(path));
    return change && format(change);
  };
}

const MOST_CHANGES_TOLD = 50;

/** Gives the planned values that the engine's own diff lacks. */
export function reportUndisplayed(resource: Resource, transition: Transition, changes: readonly Change[]): void {
  const { programNames, session, urn } = resource;
  const format = changeFormat(resource, transition);
  const lines = changes.map((change) => {
    const [old, now] = format(change) ?? [];
    // The keys of a secret map are as secret as its values.
    if (old === undefined) return `  ~ ${programNames.path(change.path.slice(0, 1))}: [secret]`;
    const name = programNames.path(change.path);
    if (change.before === null) return `  + ${name}: ${now}`;
    return change.after === null ? `  - ${name}: ${old}` : `  ~ ${name}: ${old} => ${now}`;
  });
  const all = [...new Set(lines)];
  const rest = all.length > MOST_CHANGES_TOLD ? [`  and ${all.length - MOST_CHANGES_TOLD} more`] : [];
  session.log.info(
    ["Changes that Pulumi's diff cannot show:", ...all.slice(0, MOST_CHANGES_TOLD), ...rest].join("\n"),
    urn,
  );
}

export interface RefusalContext {
  readonly transition?: Transition | undefined;
  /** The stored object, where there is no transition. */
  readonly old?: Value;
  /** What the engine was about to do, or has done. */
  readonly note?: string;
  readonly occasion?: Occasion;
}

/** The error that stops a run for these reasons. It ends with the command that lifts them, if one does. The gate is told. */
export function refusal(resource: Resource, reasons: readonly Reason[], context: RefusalContext): UserError {
  const { transition, old = transition?.old ?? null, note, occasion = "up" } = context;
  backstopFor(resource.urn)?.refused(resource.urn, resource.type, reasons);
  const values = transition && valueFormat(resource, transition);
  const lines = reasons.map((reason) => resource.programNames.explain(reason, values));
  const id = shownId(resource, old);
  const isShown = id === childAt(old, "id");
  const refused = { urn: resource.urn, type: resource.type, id: isShown ? id : undefined };
  return new UserError([...lines, note ?? [], howToGetPast(refused, reasons, occasion)].flat().join("\n"));
}

/** The reasons for which rules have stopped a plan, if that is what this error is. */
export const stopsIn = (error: unknown): Reason[] =>
  error instanceof DiagnosticsError ? error.diagnostics.filter(isRuled).map(({ reason }) => reason) : [];

const isWarning = (reason: Reason): boolean =>
  reason.kind === "warn" ||
  (reason.kind === "keep" && reason.isCarried) ||
  (reason.kind === "lifted" && !reason.by) ||
  (reason.kind === "undecided" && mayBe(reason, "deny", "forbid"));

/** Says what the rules and the provider have decided about the stored object `old`. */
export function report(resource: Resource, reasons: readonly Reason[], old: Value): void {
  const { programNames, session, urn } = resource;
  backstopFor(urn)?.ruled(urn, resource.type, reasons);
  for (const reason of reasons) {
    const advice = reason.kind === "forget" ? `\n${howToImport(urn, resource.type, shownId(resource, old))}` : "";
    session.log[isWarning(reason) ? "warn" : "info"](programNames.explain(reason) + advice, urn);
  }
}
