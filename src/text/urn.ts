/** The parts of `urn:pulumi:STACK::PROJECT::PARENT$TOKEN::NAME`. */
export function parseUrn(urn: string): { stack: string; project: string; token: string; name: string } {
  const [stack = "", project = "", types = "", ...name] = urn.slice("urn:pulumi:".length).split("::");
  return { stack, project, token: types.slice(types.lastIndexOf("$") + 1), name: name.join("::") };
}

export const isUrn = (text: string): boolean => text.startsWith("urn:");

/** An address as a rule would name it: under Pulumi the logical name, and under Terraform the address itself. */
export const nameOrAddress = (address: string): string => (isUrn(address) ? parseUrn(address).name : address);
