const NAME = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;
const LONGEST_NAME = 64;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/;

/** Why this cannot name a provider, if so. A name becomes a folder, a package and part of every token. */
export function whyInvalidName(name: string): string | undefined {
  const refusal = (reason: string): string => `\`${name.slice(0, 200)}\` cannot name a provider: ${reason}.`;
  if (name.length > LONGEST_NAME) return refusal(`the limit is ${LONGEST_NAME} characters`);
  if (!NAME.test(name)) return refusal("start with a letter, and use lower-case letters, digits and single hyphens");
  if (name === "pulumi") return refusal("Pulumi uses that name itself");
  return WINDOWS_DEVICE.test(name) ? refusal("Windows allows no folder of that name") : undefined;
}
