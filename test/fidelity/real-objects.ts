// Steps that the stories on moto and on PostgreSQL share.

/** The actions other than "same". */
export const changed = (actions) =>
  Object.fromEntries(Object.entries(actions).filter(([, action]) => action !== "same"));

export const idsOf = (stack) =>
  Object.fromEntries(Object.entries(stack.resources()).map(([name, { id }]) => [name, id]));

/** Selects a new stack and imports the objects into it. Gives what the program would then change. */
export async function adoptInNewStack(stack, program, ids) {
  await stack.pulumi(["stack", "init", "adopted"]);
  await stack.up((sdks) => program(sdks, (name) => ({ import: ids[name] })));
  return changed((await stack.preview(program)).actions);
}
