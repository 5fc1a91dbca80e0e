// Where the unknown inputs of a preview come from, and which components come and go.
import { type Origin, type Origins, UNTOLD } from "../../check/origins.js";
import type { Plan } from "../../check/plan.js";
import { parseUrn } from "../../text/urn.js";
import type { Names } from "./bridged.js";
import type { Preview, State } from "./preview.js";
import { UNKNOWN_TEXT } from "./properties.js";

/** NewUniqueName in sdk/go/common/resource puts 7 or 8 hexadecimal digits after a resource's name. */
const MADE_UP = /[\w.-]*[0-9a-f]{7,8}\b/g;

const inputsOf = (state: State | undefined): [name: string, json: string][] =>
  Object.entries(state?.inputs ?? {})
    .filter(([name]) => !name.startsWith("__"))
    .map(([name, value]) => [name, JSON.stringify(value)]);

/** The names that plugins have made up for new resources, each with the URN of its resource. */
function madeUpNames({ steps }: Preview): Map<string, string> {
  const found = new Map<string, string>();
  for (const { urn, new: state } of steps.filter(({ op }) => op === "create")) {
    const start = parseUrn(urn).name.toLowerCase();
    for (const word of inputsOf(state).flatMap(([, json]) => json.match(MADE_UP) ?? []))
      if (
        word.toLowerCase().startsWith(start) &&
        /^-?[0-9a-f]{7,8}$/.test(word.slice(start.length)) &&
        !found.has(word)
      )
        found.set(word, urn);
  }
  return found;
}

/** `namesOf` gives the names in which the plan has the values of a type. */
export function referencesOf(
  preview: Preview,
  namesOf: (type: string) => Names,
): Pick<Plan, "originsOf" | "componentOf"> {
  const changing = new Map(
    preview.steps.flatMap(({ op, urn, new: state }) =>
      state && op !== "same" && op !== "refresh" ? [[urn, state]] : [],
    ),
  );
  let madeUp: Map<string, string> | undefined;

  function originsOf(urn: string): Origins {
    madeUp ??= madeUpNames(preview);
    const state = changing.get(urn);
    return new Map(
      inputsOf(state).flatMap(([property, json]) => {
        const namesakes = (json.match(MADE_UP) ?? []).flatMap((word) => madeUp?.get(word) ?? []);
        if (!state || (namesakes.length === 0 && !json.includes(UNKNOWN_TEXT))) return [];
        // The events that the gate reads do not say what a new input depends on.
        const given = state.propertyDependencies?.[property];
        const urns = [...(given ?? []), ...namesakes].filter((each) => each !== urn && changing.has(each));
        const sources = urns.map((meant) => ({ instances: new Set([meant]), meant }));
        const origin: Origin = given || namesakes.length > 0 ? { sources, reads: [], isOpen: false } : UNTOLD;
        return namesOf(state.type)
          .path([property])
          .map(([name]) => [String(name), origin] as const);
      }),
    );
  }

  const passing = new Map(
    preview.steps.flatMap(({ op, urn, old, new: state }) =>
      op === "create" || op === "delete" ? [[urn, op === "create" ? state : old] as const] : [],
    ),
  );
  function componentOf(urn: string): string | undefined {
    const parent = passing.get(passing.get(urn)?.parent ?? "");
    return parent && !parent.custom && parent.type !== "pulumi:pulumi:Stack" ? parent.urn : undefined;
  }
  return { originsOf, componentOf };
}
