// What the plans of older releases of Terraform leave unsaid. OpenTofu's versions start at 1.6.
import { itemsAt, jsonAt } from "../../check/json-input.js";
import type { Plan } from "../../check/plan.js";
import { UserError } from "../../errors/user-error.js";

const versionOf = (json: unknown): string => String(jsonAt(json, "terraform_version"));

/** Before 0.15.3 a plan does not mark all that is sensitive, so any value may be a secret. */
export const lacksMarks = (json: unknown): boolean => /^0\.(\d\.|1[0-4]\.|15\.[0-2](?!\d))/.test(versionOf(json));

export function withAllSensitive(plan: Plan): Plan {
  return {
    ...plan,
    resources: plan.resources.map((resource) => ({ ...resource, sensitive: [[]], id: undefined })),
    creates: plan.creates.map((create) => ({ ...create, sensitive: [[]] })),
  };
}

/** What the plan should have an entry for, and has not. A destroy has none for what is only in the configuration. */
function firstOmission(json: unknown, { resources }: Plan): string | undefined {
  const changes = itemsAt(json, "resource_changes");
  const planned = new Set(changes.map((each) => jsonAt(each, "address")));
  const stored = resources.find(({ change }) => !planned.has(change.address));
  if (stored) return stored.change.address;
  const isDelete = (each: unknown): boolean => String(jsonAt(jsonAt(each, "change"), "actions")) === "delete";
  if (changes.length > 0 && changes.every(isDelete)) return undefined;

  const root = jsonAt(jsonAt(json, "configuration"), "root_module");
  const isSingle = (block: unknown): boolean =>
    jsonAt(block, "mode") === "managed" && !jsonAt(block, "count_expression") && !jsonAt(block, "for_each_expression");
  const blocks = itemsAt(root, "resources").flatMap((block) =>
    isSingle(block) ? String(jsonAt(block, "address")) : [],
  );
  const outputs = Object.keys(jsonAt(root, "outputs") ?? {}).filter(
    (name) => !jsonAt(jsonAt(json, "output_changes"), name),
  );
  return blocks.find((address) => !planned.has(address)) ?? outputs.map((name) => `the output \`${name}\``)[0];
}

/** Terraform 1.4 and 1.5 save a plan that failed, and their JSON does not say so. It only lacks what was not reached. */
export function refuseIfCutShort(json: unknown, plan: Plan, name: string): void {
  if (!/^1\.[45]\./.test(versionOf(json)) || jsonAt(json, "errored") !== undefined) return;
  const omission = firstOmission(json, plan);
  if (omission === undefined) return;
  throw new UserError(
    `${name} has no entry for ${omission}, so the plan may have failed, and may lack deletes. The JSON of Terraform ` +
      `${versionOf(json)} does not tell that from \`-target\` or \`-refresh-only\`.\n  Check the saved plan itself, which does.`,
  );
}
