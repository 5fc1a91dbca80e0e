// The certificate authorities that OpenTofu trusts, which Node ignores. The places are Go's (crypto/x509/root_linux.go).
import { readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import * as tls from "node:tls";
import { LIMITS } from "./limits.js";

const SYSTEM = {
  files: [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/pki/tls/cacert.pem",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/cert.pem",
  ],
  folders: ["/etc/ssl/certs", "/etc/pki/tls/certs"],
};

const PEM = /-----BEGIN ((?:TRUSTED |X509 )?CERTIFICATE)-----[^-]+-----END \1-----/g;

/** What cannot be read is passed over. If it was needed, the certificate error says how to name an authority. */
function orNone(read: () => string[] | null): string[] {
  try {
    return read() ?? [];
  } catch {
    return [];
  }
}

const certificatesIn = (path: string): string[] =>
  orNone(() => {
    const file = statSync(path);
    return file.isFile() && file.size <= LIMITS.documentBytes ? readFileSync(path, "latin1").match(PEM) : [];
  });

const filesIn = (folder: string): string[] => orNone(() => readdirSync(folder).map((name) => join(folder, name)));

/** Node's own, the system's, and those that the environment names, in PEM. */
export function trustedAuthorities(env: NodeJS.ProcessEnv, system = SYSTEM): string[] {
  const files = env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : system.files;
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : system.folders;
  const paths = [...files, ...folders.flatMap(filesIn), env.NODE_EXTRA_CA_CERTS ?? ""];
  // The macOS keychain and the Windows store, which Node reads from 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };
  return [
    ...new Set([...tls.rootCertificates, ...(getCACertificates?.("system") ?? []), ...paths.flatMap(certificatesIn)]),
  ];
}
