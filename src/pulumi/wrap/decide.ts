// What the rules make of an edit and of the plugin's answer to it.
import type { Order } from "../../lifecycle/reason.js";
import { blame } from "../../policy/blame.js";
import { judge, mayBe, ofKind, pathsOf, type Ruled, type Verdict } from "../../policy/match.js";
import type { Rule } from "../../rules/rule.js";
import { overlap, type Path } from "../../values/path.js";
import { isObject, objectOf, UNKNOWN } from "../../values/value.js";
import type { Edit } from "./edit.js";
import type { Answer } from "./plugin-diff.js";

export interface Decision {
  /** Why the run must stop now. */
  readonly stops: readonly Ruled[];
  /** Why it must stop if the engine goes on to replace by itself, as for `replaceOnChanges`. */
  readonly guards: readonly Ruled[];
  /** The paths for which rules replace. */
  readonly replaces: readonly Path[];
  readonly order: Order | undefined;
  /** What the user is to be told. */
  readonly notes: readonly Ruled[];
}

const UNTOUCHED: Decision = { stops: [], guards: [], replaces: [], order: undefined, notes: [] };

/** A change that the plugin does not report is none: it may be another spelling of the same value. */
function verdictsOn(rules: readonly Rule[], edit: Edit, answer: Answer): Verdict[] {
  const changed = answer.kind === "given" ? answer.changed : undefined;
  const paths = edit.paths.filter((path) => changed?.some((other) => overlap(path, other)) ?? true);
  return judge(rules, { ...edit, paths });
}

/** The verdicts on each change that makes the plugin replace, or may. */
function implicated(rules: readonly Rule[], edit: Edit, answer: Answer): Verdict[] {
  if (answer.kind === "refused") return judge(rules, edit);
  const { causes, unexplained } = blame(answer.forced, edit.paths);
  const drifted = edit.drift.filter((path) => unexplained.some((other) => overlap(path, other)));
  return judge(rules, {
    ...edit,
    paths: unexplained.length > 0 ? [...edit.paths, ...unexplained, ...drifted] : causes,
  });
}

/** `replaceOnChanges` also matches what the plugin reports without any change to the inputs. */
function onDrift(rules: readonly Rule[], edit: Edit, answer: Answer): Verdict[] {
  const changed = (answer.kind === "given" && answer.changed) || [];
  const unexplained = changed.filter((path) => !edit.paths.some((other) => overlap(path, other)));
  return judge(rules, {
    ...edit,
    paths: edit.drift.filter((path) => unexplained.some((other) => overlap(path, other))),
  });
}

/** Where rules disagree, the old object stays until the new one is there. */
function orderOf(verdicts: readonly Ruled[]): Order | undefined {
  const orders = verdicts.map(({ rule }) => rule.order);
  return orders.includes("create-first") ? "create-first" : orders.find((order) => order !== undefined);
}

/** For a resource that the program has reached. Only a preview has unknown values here, so a doubt can wait. */
export function decideChange(rules: readonly Rule[], edit: Edit, answer: Answer): Decision {
  const verdicts = verdictsOn(rules, edit, answer);
  const failed = ofKind(verdicts, "failed");
  if (failed.length > 0) return { ...UNTOUCHED, stops: failed };

  const byRule = ofKind(verdicts, "replace");
  const undecided = ofKind(verdicts, "undecided");
  // Shown as an update, it would meet the refusal, and the run that decides the rule would never start.
  const hopes = answer.kind === "refused" ? undecided.filter((verdict) => mayBe(verdict, "replace")) : [];
  const replaces = pathsOf([...byRule, ...hopes]);
  const notes = [...byRule, ...undecided];
  if (replaces.length === 0 && (answer.kind === "refused" || answer.forced.length === 0))
    return { ...UNTOUCHED, guards: ofKind([...verdicts, ...onDrift(rules, edit, answer)], "deny", "failed"), notes };
  const stops = ofKind(implicated(rules, edit, answer), "failed", "deny");
  return { stops, guards: [], replaces, order: orderOf(byRule), notes };
}

export interface DependentDecision {
  readonly stops: readonly Ruled[];
  /** Whether to name no change, so that `replaceOnChanges` cannot delete it before its own turn, when rules decide. */
  readonly postpones: boolean;
}

/**
 * Before a delete-first replacement the engine asks whether each dependent must go too, and deletes at once those
 * that say so. No rule hastens that, and one that might forbid it stops the run.
 */
export function decideDependent(rules: readonly Rule[], asked: Edit, answer: Answer): DependentDecision {
  // The other inputs are the old ones, which the program may be about to change, so no condition may go by them.
  const read = rules.flatMap(({ condition }) => condition?.reads.map(([name]) => String(name)) ?? []);
  const unknowns = read.map((name) => [name, UNKNOWN] as const);
  const edit = { ...asked, new: objectOf([...(isObject(asked.new) ? asked.new.entries : []), ...unknowns]) };
  const doubts = (verdicts: readonly Verdict[]): Ruled[] =>
    ofKind(verdicts, "failed", "deny", "undecided").filter((each) => each.kind === "failed" || mayBe(each, "deny"));
  if (answer.kind === "refused") return { stops: [], postpones: false };
  if (answer.forced.length > 0) return { stops: doubts(implicated(rules, edit, answer)), postpones: false };
  return { stops: [], postpones: doubts(judge(rules, edit)).length > 0 };
}
