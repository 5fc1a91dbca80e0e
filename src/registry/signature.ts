// Accepts what OpenTofu accepts: see findSigningKey in its internal/getproviders/package_authentication.go.
import type { Config, Key, SignaturePacket } from "openpgp";
import { messageOf, UserError } from "../errors/user-error.js";
import type { Progress } from "./progress.js";

export interface SignedChecksums {
  /** The registry that published the keys. */
  readonly host: string;
  /** The provider and its version, for messages. */
  readonly described: string;
  readonly document: Uint8Array;
  readonly keys: readonly string[];
  signature(): Promise<Buffer>;
}

/** A signature that is right. */
interface Signer {
  readonly keyId: string;
  readonly expired: boolean;
  readonly weaknesses: readonly string[];
}

type Pgp = typeof import("openpgp");

/** This registry lists providers whose authors never gave it a key, and OpenTofu installs them. */
const KEYLESS_REGISTRY = "registry.opentofu.org";
const ENFORCE_VALIDATION = "OPENTOFU_ENFORCE_GPG_VALIDATION";
const ENFORCE_EXPIRATION = "OPENTOFU_ENFORCE_GPG_EXPIRATION";

/** `pgp.verify` cannot do this, since it refuses a key that had expired when it signed. */
async function verifyWith(pgp: Pgp, key: Key, packet: SignaturePacket, document: Uint8Array): Promise<Signer> {
  const { hash, signature } = pgp.enums;
  const config: Config = {
    ...pgp.config,
    minRSABits: 1024,
    rejectMessageHashAlgorithms: new Set([hash.md5, hash.ripemd]),
    // Registries accept DSA keys.
    rejectPublicKeyAlgorithms: new Set(),
  };
  // With null for a date, OpenPGP.js checks all but expiry, and every revocation counts.
  const anyTime = null as unknown as Date;
  const signing = await key.getSigningKey(packet.issuerKeyID, anyTime, undefined, config);
  const type = packet.signatureType;
  if (type !== signature.binary && type !== signature.text) throw new Error("it is not the signature of a document");
  const [data] = (await pgp.createMessage({ binary: document })).packets;
  await packet.verify(signing.keyPacket, type, data as object, anyTime, true, config);

  const ends = [
    await key.getExpirationTime(undefined, config),
    signing instanceof pgp.Subkey ? await signing.getExpirationTime(anyTime, config) : null,
    packet.getExpirationTime(),
  ];
  const { bits = Number.POSITIVE_INFINITY } = signing.getAlgorithmInfo();
  return {
    keyId: key.getKeyID().toHex().toUpperCase(),
    expired: ends.some((end) => end instanceof Date && end.getTime() < Date.now()),
    weaknesses: [
      ...(packet.hashAlgorithm === hash.sha1 ? ["The signature uses SHA-1, which is weak."] : []),
      ...(bits < 2047 ? [`The key has only ${bits} bits.`] : []),
    ],
  };
}

/** A registry may list a stale and a renewed copy of one key, so an expired one is only the last resort. */
async function findSigner({ document, keys }: SignedChecksums, bytes: Buffer): Promise<Signer> {
  const pgp = await import("openpgp");
  // One unreadable key does not spoil the others.
  const listed = (await Promise.all(keys.map((armoredKeys) => pgp.readKeys({ armoredKeys }).catch(() => [])))).flat();
  if (listed.length === 0) throw new Error("none of the registry's keys can be read");
  const { packets } = bytes.includes("-----BEGIN PGP")
    ? await pgp.readSignature({ armoredSignature: bytes.toString() })
    : await pgp.readSignature({ binarySignature: bytes });
  let expired: Signer | undefined;
  for (const key of listed) {
    const own = [...packets].filter(({ issuerKeyID }) => issuerKeyID && key.getKeys(issuerKeyID).length > 0);
    if (own.length === 0) continue;
    const signer = await Promise.any(own.map((packet) => verifyWith(pgp, key, packet, document)));
    if (!signer.expired) return signer;
    expired ??= signer;
  }
  if (!expired) throw new Error("none of them made it");
  return expired;
}

/** Verifies the detached signature over a release's checksums, and returns what the user should know of it. */
export async function verifyChecksums(signed: SignedChecksums): Promise<Progress> {
  const { host, described, keys } = signed;
  if (keys.length === 0) {
    const refusal = `${host} gives no signing key for ${described}, so it is refused`;
    if (host !== KEYLESS_REGISTRY) throw new UserError(`${refusal}.`);
    if (process.env[ENFORCE_VALIDATION] === "true") throw new UserError(`${refusal}, as ${ENFORCE_VALIDATION} asks.`);
    return { kind: "warning", message: `${host} has no signing key for ${described}: only its checksum is verified.` };
  }
  const { keyId, expired, weaknesses } = await findSigner(signed, await signed.signature()).catch((error: unknown) => {
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, "");
    throw new UserError(
      `the signature of ${described} does not verify with the keys from ${host}, so it is refused: ${reason}.`,
    );
  });
  const signedWith = `${described} is signed with key ${keyId}${expired ? ", which has expired" : ""}`;
  if (expired && process.env[ENFORCE_EXPIRATION] === "true")
    throw new UserError(`${signedWith}, so it is refused, as ${ENFORCE_EXPIRATION} asks.`);
  const message = [`${signedWith}.`, ...weaknesses].join(" ");
  return { kind: expired || weaknesses.length > 0 ? "warning" : "note", message };
}
