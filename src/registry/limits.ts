const MIB = 2 ** 20;
const GIB = 2 ** 30;

/** The most that is read from any source. The largest provider in use, aws, unpacks to about 1.3 GB. */
export const LIMITS = {
  configBytes: MIB,
  documentBytes: 16 * MIB,
  archiveBytes: 2 * GIB,
  unpackedBytes: 8 * GIB,
  packageEntries: 10_000,
  packageDepth: 32,
  platforms: 100,
  redirects: 10,
  attempts: 4,
} as const;
