/** The parts of `urn:pulumi:STACK::PROJECT::PARENT$TOKEN::NAME`. */
export function parseUrn(urn: string): { stack: string; project: string; token: string; name: string } {
  const [stack = "", project = "", types = "", ...name] = urn.slice("urn:pulumi:".length).split("::");
  return { stack, project, token: types.slice(types.lastIndexOf("$") + 1), name: name.join("::") };
}
