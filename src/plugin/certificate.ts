import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";

/** One side of go-plugin's AutoMTLS: a throwaway self-signed certificate, which the other side trusts alone. */
export interface TlsIdentity {
  readonly certificatePem: string;
  readonly keyPem: string;
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const HOUR_MS = 3_600_000;

export async function createTlsIdentity(): Promise<TlsIdentity> {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const { KeyUsageFlags: usage, ExtendedKeyUsage: purpose } = x509;
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      name: "CN=localhost",
      notBefore: new Date(Date.now() - HOUR_MS),
      notAfter: new Date(Date.now() + 365 * 24 * HOUR_MS),
      signingAlgorithm: ALGORITHM,
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true),
        new x509.KeyUsagesExtension(usage.digitalSignature | usage.keyCertSign),
        new x509.ExtendedKeyUsageExtension([purpose.clientAuth, purpose.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: "dns", value: "localhost" }]),
      ],
    },
    webcrypto,
  );
  return {
    certificatePem: certificate.toString("pem"),
    keyPem: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
