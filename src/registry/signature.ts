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

/** This registry lists providers whose authors never gave it a key, and OpenTofu installs them. */
const KEYLESS_REGISTRY = "registry.opentofu.org";

/** Verifies the detached signature over a release's checksums, and returns what the user should know of it. */
export async function verifyChecksums(signed: SignedChecksums): Promise<Progress> {
  const { host, described, document, keys } = signed;
  if (keys.length === 0) {
    if (host !== KEYLESS_REGISTRY)
      throw new UserError(`${host} gives no signing key for ${described}, so it is refused.`);
    return { kind: "warning", message: `${host} has no signing key for ${described}: only its checksum is verified.` };
  }
  const [pgp, bytes] = await Promise.all([import("openpgp"), signed.signature()]);
  try {
    // One unreadable key does not spoil the others.
    const read = await Promise.all(keys.map((armoredKeys) => pgp.readKeys({ armoredKeys }).catch(() => [])));
    const verificationKeys = read.flat();
    if (verificationKeys.length === 0) throw new Error("none of the registry's keys can be read");
    const signature = bytes.includes("-----BEGIN PGP")
      ? await pgp.readSignature({ armoredSignature: bytes.toString() })
      : await pgp.readSignature({ binarySignature: bytes });
    const { signatures } = await pgp.verify({
      message: await pgp.createMessage({ binary: document }),
      signature,
      verificationKeys,
      // A release outlives its key, and this machine's clock has no say.
      date: null,
      config: {
        // Renewing a key gives it a self-signature younger than the releases it signed.
        allowInsecureVerificationWithReformattedKeys: true,
        // Registries accept DSA keys.
        rejectPublicKeyAlgorithms: new Set(),
      },
    });
    if (signatures.length === 0) throw new Error("the file holds no signature");
    const keyId = await Promise.any(signatures.map(({ verified, keyID }) => verified.then(() => keyID)));
    const expiry = await verificationKeys.find((key) => key.getKeys(keyId).length > 0)?.getExpirationTime();
    const message = `${described} is signed with key ${keyId.toHex().toUpperCase()}`;
    return expiry instanceof Date && expiry.getTime() < Date.now()
      ? { kind: "warning", message: `${message}, which has expired since.` }
      : { kind: "note", message: `${message}.` };
  } catch (error) {
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, "");
    throw new UserError(
      `the signature of ${described} does not verify with the keys from ${host}, so it is refused: ${reason}.`,
    );
  }
}
