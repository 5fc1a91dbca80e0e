// Plans whose `configuration` has references.
import { planOf } from "../check/plans.js";

/** A `resource` or `data` block, with the references of each attribute. */
export const referring = (address, references) => ({
  address,
  expressions: Object.fromEntries(Object.entries(references).map(([name, each]) => [name, { references: each }])),
});

export const configured = (entries, root) => ({ ...planOf(...entries), configuration: { root_module: root } });
