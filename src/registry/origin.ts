/** One provider's place in a registry or a mirror. */
export interface Origin {
  /** For messages, such as `the mirror /srv/providers`. */
  readonly name: string;
  /** Empty where the provider is not here. */
  versions(): Promise<readonly string[]>;
  /** Only for one of `versions`. */
  release(version: string): Promise<Release>;
  /** The other providers here, as a user would write them, where they can be listed. */
  neighbours(): Promise<readonly string[]>;
}

/** One version, built for several platforms. */
export interface Release {
  readonly platforms: readonly string[];
  /** Nothing where there is no build for the platform. */
  build(platform: string): Promise<Build | undefined>;
}

export interface Build {
  readonly location: { kind: "folder"; path: string } | Archive;
  /** What the origin says this package hashes to. It must match in each scheme that is given. */
  readonly promised: readonly string[];
  /** The hashes of the release's other platforms. This may be slow, so only a new lock asks. */
  otherHashes(): Promise<readonly string[]>;
}

export type Archive = { kind: "zip"; path: string } | { kind: "download"; saveAs(path: string): Promise<void> };
