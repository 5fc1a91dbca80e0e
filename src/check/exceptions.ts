// The `allow` rules that get a denial past a file, and nothing else.
import { Document, isSeq, visit } from "yaml";
import type { RuleReason } from "../lifecycle/reason.js";
import { exactPattern } from "../policy/address.js";
import { formatPath, type Path } from "../values/path.js";
import { childAt, unwrap } from "../values/value.js";
import { groupBy } from "./group.js";
import type { PlannedResource } from "./plan.js";
import { redacted } from "./redact.js";
import type { Denial } from "./report.js";

/** Time enough to have the exception reviewed and applied. */
const DAYS = 14;
const DAY = 24 * 60 * 60 * 1000;

/** What one object needs of one file. */
interface Need {
  readonly file: string;
  readonly resource: PlannedResource;
  /** Undefined for a new object, and for one whose ID is secret or is not in its state. */
  readonly id: string | undefined;
  /** The keys beside `resource`, `address` and `if`. With none, the rule is about the delete. */
  readonly about: { readonly change?: readonly string[]; readonly create?: true };
}

/** A member of a set has no position, and a key of a map may be secret. */
function attributeOf(resource: PlannedResource, path: Path): string {
  const names = path.slice(
    0,
    Math.max(
      1,
      [...path, 0].findIndex((step) => typeof step === "number"),
    ),
  );
  return redacted(resource).path(names) || formatPath(names.slice(0, 1));
}

function needsOf(denial: Denial, ownFile: string | undefined): Need[] {
  if (denial.kind === "max-deletes") return [];
  const { kind, resource } = denial;
  const { id: shown } = redacted(resource);
  // Of an object that a backstop has refused, the ID is all that is known.
  const { old } = resource.change;
  const id = old === null || unwrap(childAt(old, "id")) === shown ? shown : undefined;
  const liftable = denial.reasons.filter(
    (reason): reason is RuleReason =>
      reason.kind === "move" ||
      (["deny", "forbid", "unknown"].includes(reason.kind) &&
        "rule" in reason &&
        ["deny", "forbid"].includes(reason.rule.action)),
  );
  return [...groupBy(liftable, ({ rule }) => [rule.finalIn ?? ownFile ?? []].flat())].flatMap(([file, reasons]) => {
    if (kind === "create") return [{ file, resource, id, about: { create: true } }];
    const forbidden = reasons.flatMap(({ rule, paths }) => (rule.action === "forbid" ? paths : []));
    const change = [...new Set(forbidden.map((path) => attributeOf(resource, path)))];
    // A `forbid` is found first, and may hide a `deny` of the same replacement.
    const abouts = [
      ...(change.length > 0 ? [{ change }] : []),
      ...(kind !== "change" || change.length === 0 ? [{}] : []),
    ];
    return abouts.map((about): Need => ({ file, resource, id, about }));
  });
}

function oneOrMore(values: readonly string[]): string | string[] | undefined {
  const distinct = [...new Set(values)];
  return distinct.length > 1 ? distinct : distinct[0];
}

function ruleFor(needs: readonly Need[], until: string): Record<string, unknown> {
  const changes = needs.map(({ resource }) => resource.change);
  const ids = [...new Set(needs.flatMap(({ id }) => (id === undefined ? [] : JSON.stringify(id))))];
  const { change = [], create } = needs[0]?.about ?? {};
  return {
    resource: oneOrMore(changes.map(({ type }) => type)),
    address: oneOrMore(
      changes.flatMap(({ address, previousAddress = address }) => [address, previousAddress].map(exactPattern)),
    ),
    change: oneOrMore(change),
    create,
    if: ids.length > 1 ? `old.id in [${ids.join(", ")}]` : ids[0] && `old.id == ${ids[0]}`,
    // biome-ignore lint/suspicious/noThenProperty: the file's key, and never a function
    then: "allow",
    until,
  };
}

export interface Exception {
  readonly file: string;
  /** Entries for the top of its `rules`, in YAML. */
  readonly rules: string;
}

export const leadOf = (file: string): string =>
  `${file} is final, so no flag lifts its rules. To allow this, add at the top of its \`rules\`:`;

/** Objects that need the same share a rule. Without `ownFile`, only the rules of a final file get an exception. */
export function exceptionsFor(denials: readonly Denial[], ownFile?: string): Exception[] {
  const until = new Date(Date.now() + DAYS * DAY).toISOString().slice(0, 10);
  return [
    ...groupBy(
      denials.flatMap((denial) => needsOf(denial, ownFile)),
      ({ file }) => [file],
    ),
  ].map(([file, needs]) => {
    const alike = groupBy(needs, ({ about, id }) => [JSON.stringify([about, id === undefined])]);
    const document = new Document([...alike.values()].map((each) => ruleFor(each, until)));
    visit(document, {
      Pair(_, { value }) {
        if (isSeq(value)) value.flow = true;
      },
    });
    return {
      file,
      rules: document.toString({ lineWidth: 0, flowCollectionPadding: false, blockQuote: false }).trimEnd(),
    };
  });
}
