// A report as plain data, for `--format json` and the API.

import type { Reason } from "../lifecycle/reason.js";
import { pathsOf } from "../policy/reasons.js";
import type { Path } from "../values/path.js";
import { noBackupInWords } from "./backups.js";
import { forcingPaths, importHint, sentencesOf } from "./entries.js";
import { exceptionsFor } from "./exceptions.js";
import { headline, risksIn } from "./headline.js";
import type { CheckedResource, PlanCheck, PlanDenial, PlannedDelete } from "./json-types.js";
import { tooManyDeletes } from "./max-deletes.js";
import type { PlannedResource } from "./plan.js";
import { redacted } from "./redact.js";
import type { Delete, Denial, InPlace, Report } from "./report.js";
import { flagFor, patternsToAllow } from "./ways-forward.js";

function checked(resource: PlannedResource, reasons: readonly Reason[], paths: readonly Path[]): CheckedResource {
  const { address, previousAddress, type } = resource.change;
  const first = reasons.find((reason) => reason.kind !== "forced");
  const rule = first?.kind === "lifted" ? (first.by ?? first.rule) : first?.rule;
  return {
    address,
    ...(previousAddress !== undefined && { previousAddress }),
    type,
    paths: paths.length > 0 ? [...new Set(paths.map(redacted(resource).path))] : [],
    ...(rule && { rule: `${rule.file}:${rule.line}` }),
    ...(rule?.because !== undefined && { because: rule.because }),
    ...(rule && { message: sentencesOf(resource, reasons).join("\n") }),
  };
}

function leftBehind({ resource, outcome }: Delete | InPlace, engine: string): Partial<CheckedResource> {
  if (outcome !== "forgotten") return {};
  const { id } = redacted(resource);
  const { command } = importHint(resource, engine);
  return { ...(id !== undefined && { id }), ...(command !== undefined && { importCommand: command }) };
}

function plannedDelete(found: Delete, engine: string): PlannedDelete {
  const { resource, reasons, cause, outcome, rename } = found;
  const { address, type, paths, ...rest } = checked(resource, reasons, forcingPaths(resource));
  const noBackup = outcome === "forgotten" ? undefined : noBackupInWords(resource);
  return {
    address,
    type,
    cause,
    paths,
    outcome,
    ...rest,
    ...(resource.deposed !== undefined && { deposed: resource.deposed }),
    ...(rename && { renamedTo: rename.to }),
    ...(noBackup !== undefined && { noBackup }),
    ...leftBehind(found, engine),
  };
}

function planDenial(denial: Denial): PlanDenial {
  const allow = patternsToAllow(denial);
  if (denial.kind !== "max-deletes") {
    const { kind, resource, reasons } = denial;
    const exceptions = exceptionsFor([denial]);
    return {
      kind,
      ...checked(resource, reasons, pathsOf(reasons)),
      ...(allow && { allow }),
      ...(allow && flagFor(denial) === "--allow-change" && { allowChange: allow }),
      ...(exceptions.length > 0 && { exceptions }),
    };
  }
  const { kind, limit, counted } = denial;
  const [rule, message] = [`${limit.file}:${limit.line}`, tooManyDeletes(denial)];
  return { kind, rule, message, limit: limit.value, count: counted.length, ...(allow && { allow }) };
}

export function reportToJson(report: Report, engine: string): PlanCheck {
  const { deletes, changes, denials, warnings } = report;
  const inPlace = (found: InPlace): CheckedResource => ({
    ...checked(found.resource, found.reasons, pathsOf(found.reasons)),
    ...leftBehind(found, engine),
  });
  return {
    headline: headline(report),
    atRisk: risksIn(report).map(({ resource }) => resource.change.address),
    deletes: deletes.map((found) => plannedDelete(found, engine)),
    changes: changes.flatMap((found) =>
      found.outcome === "allowed" ? [] : { ...inPlace(found), outcome: found.outcome },
    ),
    allowed: changes.filter(({ outcome }) => outcome === "allowed").map(inPlace),
    denials: denials.map(planDenial),
    warnings,
  };
}
