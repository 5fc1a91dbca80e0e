// The output of `pulumi preview --json`: PreviewDigest in pkg/display/json.go.
import * as z from "zod/mini";
import { UserError } from "../../errors/user-error.js";
import { diagnosticJson, errorsIn, type Preview, type Step, stateJson, texts } from "./preview.js";

export const PREVIEW_COMMAND = "pulumi preview --json --show-replacement-steps --show-sames";

const digestJson = z.object({
  steps: z.nullish(
    z.array(
      z.object({
        op: z.string(),
        urn: z.string(),
        oldState: z.nullish(stateJson),
        newState: z.nullish(stateJson),
        diffReasons: texts,
        replaceReasons: texts,
        detailedDiff: z.nullish(z.record(z.string(), z.object({ kind: z.string() }))),
      }),
    ),
  ),
  diagnostics: z.nullish(z.array(diagnosticJson)),
  changeSummary: z.nullish(z.record(z.string(), z.number())),
});

export function readDigest(json: unknown, name: string): Preview {
  const refusal = (cause: string): UserError =>
    new UserError(`${name} is not a whole preview: ${cause}.\n  Make one with \`${PREVIEW_COMMAND}\`.`);
  const { data, error } = digestJson.safeParse(json);
  if (!data) throw refusal(`its \`${error.issues[0]?.path.join(".")}\` is missing or malformed`);
  const diagnostics = data.diagnostics ?? [];
  // Its words are not repeated, since a program or a provider may have put a secret in them.
  if (errorsIn({ diagnostics }).length > 0) throw refusal("the preview failed, with the errors in its `diagnostics`");
  const steps = (data.steps ?? []).map(
    (step): Step => ({
      op: step.op,
      urn: step.urn,
      old: step.oldState ?? undefined,
      new: step.newState ?? undefined,
      diffs: step.diffReasons ?? [],
      keys: step.replaceReasons ?? [],
      detailedDiff: Object.entries(step.detailedDiff ?? {}).map(([path, { kind }]) => [path, kind]),
    }),
  );
  const summary = data.changeSummary;
  if (!summary) throw refusal("it has no `changeSummary`, so the preview did not come to its end");
  const count = (op: string): number => steps.filter((step) => step.op === op).length;
  const short = ["delete", "replace"].find((op) => count(op) < (summary[op] ?? 0));
  if (short) throw refusal(`it counts ${summary[short]} to ${short}, and has steps for ${count(short)}`);
  const ofStack = steps.filter(({ old }) => old?.type === "pulumi:pulumi:Stack");
  if (ofStack.length > 0 && ofStack.every(({ op }) => op === "refresh") && steps.every(({ op }) => op !== "create"))
    throw refusal("it is the preview of a refresh");
  return {
    steps,
    diagnostics,
    hasReplacementSteps: count("create-replacement") + count("delete-replaced") > 0,
    hasSames: count("same") >= (summary.same ?? 0),
    isDestroy: ofStack.some(({ op }) => op === "delete"),
  };
}
