/** The parts of `urn:pulumi:STACK::PROJECT::PARENT$TOKEN::NAME`. */
export function parseUrn(urn: string): { stack: string; token: string; name: string } {
  const [stack = "", , types = "", ...name] = urn.slice("urn:pulumi:".length).split("::");
  return { stack, token: types.slice(types.lastIndexOf("$") + 1), name: name.join("::") };
}
