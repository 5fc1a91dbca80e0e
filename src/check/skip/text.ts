// What `--skip-denied` says of what it leaves.
import { cite } from "../../lifecycle/reason.js";
import { oneLine } from "../../text/neutral.js";
import { count } from "../../text/numbers.js";
import type { Denial, Skipped } from "../report.js";
import type { Why } from "./leave-out.js";

export const SET_ASIDE = "\nThe rules deny a part of that plan. Planning again without it.\n";

function whyInWords(why: Why, denial: Denial | undefined): string {
  switch (why.kind) {
    case "denied": {
      const [rule] =
        denial && denial.kind !== "max-deletes"
          ? denial.reasons.flatMap((each) => ("rule" in each ? each.rule : []))
          : [];
      return rule ? `its ${denial?.kind} is denied by ${cite(rule)}` : "denied";
    }
    case "counted":
      return "one of more deletes than `max-deletes` permits";
    case "dropped":
      return "it cannot go ahead without the others";
    case "needed":
      return `${why.by} depends on it`;
    case "setting":
      return `a part of ${why.by}`;
    case "follows":
      return `it depends on the change to ${why.by}`;
    case "renamed":
      return `it looks like the same object as ${why.by}`;
  }
}

/** `tense` is for a run that is yet to be applied, or for one that has ended. */
export function renderSkipped(skipped: Skipped, tense: "before" | "after"): string {
  const changes = count(skipped.left.size, "change");
  const title =
    tense === "before"
      ? `\`--skip-denied\` leaves ${changes} out of this run:`
      : `Skipped ${changes}. What exists stays as it is, and in the state:`;
  const denials = new Map(
    skipped.whole.denials.flatMap((each) =>
      each.kind === "max-deletes" ? [] : [[each.resource.change.address, each]],
    ),
  );
  const lines = [...skipped.left].map(
    ([address, why]) => `  ${oneLine(`${address}: ${whyInWords(why, denials.get(address))}`)}`,
  );
  return [title, ...lines].join("\n");
}
