// Holds what the Pulumi CLI prints of a change against OpenTofu's plan. Both come down to counts of facts such as
// `disks.flag = a`, which leave out positions, as those in a set mean nothing.
import { parsePattern } from "../../src/values/path.js";
import { nameOf } from "./inputs.js";
import { inside, isArgument, typeOf } from "./schemas.js";

/** The mimic may overlook case, and the CLI writes numbers in its own way. */
function factOf(names, value) {
  const text = String(value).normalize("NFC").toLowerCase();
  return `${names.join(" / ")} = ${/^-?\d/.test(text) ? Number(text) : text}`;
}

/** SDKv2 cannot tell these from null. */
const isZero = (value) => [null, "", "0", "false"].includes(value === null ? null : String(value));

const VALUE = String.raw`"(?:[^"\\]|\\.)*"|\[secret\]|\[unknown\]|output<\w+>|\(known after apply\)|[^\s"]+`;
const LINE = new RegExp(String.raw`^\s*([-+~])?\s*(.*?)\s*: +(${VALUE})(?: => (${VALUE}))?$`);

/** The facts that these lines show as removed and as added, and each top-level name that they show as removed whole. */
function readDisplay(lines) {
  const [shown, open] = [{ "-": [], "+": [], wholes: [], masked: [] }, []];
  for (const line of lines) {
    if (/^[-+~\s]*[\]}]$/.test(line)) open.pop();
    // The CLI also masks part of a value, or of a message, that is a secret anywhere in the stack.
    if (line.includes("[secret]")) shown.masked.push(open[0]?.steps[0] ?? /\w+/.exec(line)[0]);
    const [, own, key, left, right] = LINE.exec(line) ?? [];
    if (key === undefined) continue;
    const sign = open.find((each) => each.sign === "-" || each.sign === "+")?.sign ?? own;
    const steps = open.length === 0 || /^\[\d+\]$/.test(key) ? parsePattern(key) : [key];
    const names = [...open.flatMap((each) => each.steps), ...steps].filter((step) => typeof step === "string");
    if (sign === "-" && open.length === 0 && steps.length === 1) shown.wholes.push(key);
    // A value of another type takes two lines.
    if (sign === "+" && open.length === 0 && shown.wholes.at(-1) === key) shown.wholes.pop();
    if (left === "{" || left === "[") open.push({ sign, steps });
    const values = right === undefined ? [[sign, left]] : Object.entries({ "-": left, "+": right });
    for (const [side, text] of values) {
      if (/^[[{(]|^output</.test(text) || (text === "<null>" && open.length > 0)) continue;
      const value = text.startsWith('"') ? JSON.parse(text) : text;
      if (!isZero(value)) shown[side]?.push(factOf(names, value));
    }
  }
  return shown;
}

function* plannedFacts(type, value, names, fields) {
  if (typeof value !== "object" || value === null) {
    if (!isZero(value)) yield { fact: factOf(names, value), names, fields, value };
    return;
  }
  for (const [step, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    // SDKv2 adds an `id` of its own.
    if (type[0] === "fields" && !type[1].some(({ name }) => name === step)) continue;
    const { type: inner, field } = inside(type, step);
    const below = typeof step === "number" ? names : [...names, nameOf(type, step)];
    yield* plannedFacts(inner, item, below, field ? [...fields, field] : fields);
  }
}

const spell = (value) =>
  JSON.stringify(value, (_, part) => (part instanceof Map ? [...part].sort() : part)).normalize("NFC");

function repeatsMember(type, value) {
  if (!(Array.isArray(value) || value instanceof Map)) return false;
  if (type[0] === "set" && new Set(value.map(spell)).size < value.length) return true;
  return [...value.entries()].some(([step, item]) => repeatsMember(inside(type, step).type, item));
}

/** The lines of each resource's diff in the output of `--diff`. */
export function diffsIn(text) {
  const blocks = text.matchAll(/^ +\[urn=.*::(mimic_case\d+)\]\n((?: {5,}.*\n|\n(?= {5,}))*)/gm);
  return new Map([...blocks].map(([, type, body]) => [type, body.split("--outputs:--")[0].split("\n")]));
}

/** `lines` are the diff and `said` the messages of one resource; `change` is from `tofu show -json`. */
export function displayDifference({ sdk, fields, ignore, rounds }, round, { actions, before, after }, lines, said) {
  const isUpdate = actions.join() === "update";
  // The `after` of a replacement is the plan of its create, which ignores nothing.
  if (!isUpdate && (actions.length === 1 || ignore.length > 0)) return undefined;
  const parts = [lines, ...said.map((message) => message.split("\n").slice(1))].map(readDisplay);
  const [removed, added, wholes, masked] = ["-", "+", "wholes", "masked"].map((key) =>
    parts.flatMap((part) => part[key]),
  );
  const [old, now] = [before, after].map((state) => [...plannedFacts(["fields", fields], state, [], [])]);
  const all = [...old, ...now];
  // The CLI hides secrets and keys that start with `__`, and prints a text of several lines in another form.
  const isUnreadable = ({ names, fields, value }) =>
    fields.some(({ sensitive }) => sensitive) || names.some((name) => name.startsWith("__")) || /\n/.test(value);
  const unreadable = new Set([...all.filter(isUnreadable).map(({ names }) => names[0]), ...masked]);
  // A nested input that goes shows as the program gave it, and the message has its drifted value, which ends in `~`.
  for (const fact of removed)
    if (removed.includes(`${fact}~`) && !old.some((each) => each.fact === fact)) unreadable.add(fact.split(" ")[0]);
  const isReadable = (fact) => !unreadable.has(fact.split(" ")[0]);
  const count = (facts, fact) => facts.filter((each) => (each.fact ?? each) === fact).length;

  const configs = rounds.slice(Math.max(0, round - 1), round + 1).map(({ applied }) => applied);
  const repeating = new Set(
    fields.filter((field) => configs.some((config) => repeatsMember(typeOf(field), config.get(field.name)))),
  );

  const problems = [
    ...removed.filter((fact) => isReadable(fact) && !count(old, fact)).map((fact) => `falsely removes ${fact}`),
    ...added.filter((fact) => isReadable(fact) && isUpdate && !count(now, fact)).map((fact) => `falsely adds ${fact}`),
    ...wholes.filter((name) => now.some(({ names }) => names[0] === name)).map((name) => `falsely removes all ${name}`),
  ];
  for (const { fact, value, fields: along } of all.filter(
    ({ fact, fields }) => isReadable(fact) && fields.every(isArgument),
  )) {
    const [planned, shown] = [count(now, fact) - count(old, fact), count(added, fact) - count(removed, fact)];
    // A number that SDKv2 rounds is shown as the program gives it, and again as it is planned.
    const isRounded = sdk === "sdkv2" && typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    // What the provider fills in may be computed afresh, and is no edit then.
    const isFilledIn = isRounded || along.some((field) => field.computed || field.default);
    const isMissed = isUpdate && !count(old, fact) && !count(added, fact);
    // SDKv2 may leave members of a nested set out of a create's plan, and keep them in that of the update.
    if (!isUpdate && sdk === "sdkv2" && shown > Math.max(planned, 0)) continue;
    // The CLI shows a member twice that the program gives twice.
    const isMiscounted = repeating.has(along[0]) ? isMissed : Math.sign(planned) !== Math.sign(shown);
    if (isFilledIn ? isMissed : isMiscounted) problems.push(`counts ${shown} for ${planned} of ${fact}`);
  }
  if (problems.length === 0) return undefined;
  const plan = `OpenTofu: ${JSON.stringify(before)}\n       => ${JSON.stringify(after)}`;
  return [`the display ${[...new Set(problems)].join(", ")}`, ...lines, ...said, plan].join("\n");
}
