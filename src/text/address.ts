// Terraform's addresses, such as `module.a["x"].aws_s3_bucket.b[0]`.

const STEP = /\["(?:[^"\\]|\\.)*"\]|\[\d+\]|\.?[^.[]+/g;

/** `module.a["x"].b.c` gives `module`, `.a`, `["x"]`, `.b` and `.c`. A key is never cut. */
export const stepsOf = (address: string): string[] => address.match(STEP) ?? [];

export const isKey = (step: string | undefined): boolean => step?.startsWith("[") === true;

/** The instance key at the end, with its brackets. */
export function keyIn(address: string): string | undefined {
  const last = address.endsWith("]") ? stepsOf(address).at(-1) : undefined;
  return isKey(last) ? last : undefined;
}

/** Without the key at the end. The keys of modules stay. */
export const blockOf = (address: string): string => address.slice(0, address.length - (keyIn(address)?.length ?? 0));

/** The module instance that a managed resource lies in, with a dot after it. It is empty for the root. */
export const moduleOf = (address: string): string => blockOf(address).replace(/[^.]+\.[^.]+$/, "");
