// A web server on loopback whose routes a test can read and replace. It runs in the test's own process,
// so start the programs that talk to it asynchronously.
import { KeyObject, webcrypto } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import http, { type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import * as x509 from "@peculiar/x509";
import { onTestFinished } from "vitest";
import { scratchDir } from "./tools.js";

export type Handler = (request: IncomingMessage, response: ServerResponse) => void;

export interface Server {
  /** `127.0.0.1:PORT`. */
  host: string;
  url: string;
  /** By path: bytes, a handler, or anything else as JSON. */
  routes: Map<string, unknown>;
  requests: { path: string; authorization: string | undefined }[];
  /** Once set, every JSON route needs it as a bearer token. */
  token?: string;
  /** Makes Spandrel and OpenTofu trust every server of this file. */
  env: { SSL_CERT_FILE: string };
}

async function makeCertificate() {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      name: "CN=Spandrel test server",
      notBefore: new Date(Date.now() - 3_600_000),
      signingAlgorithm: algorithm,
      keys,
      extensions: [
        new x509.BasicConstraintsExtension(true),
        new x509.SubjectAlternativeNameExtension([{ type: "ip", value: "127.0.0.1" }]),
      ],
    },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return { key, cert: certificate.toString("pem") };
}

let certificate: ReturnType<typeof makeCertificate> | undefined;

/** Listens on a free loopback port until the calling test ends, and returns `127.0.0.1:PORT`. */
export async function listen(listener: http.Server): Promise<string> {
  await once(listener.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    listener.closeAllConnections();
    listener.close();
  });
  return `127.0.0.1:${(listener.address() as AddressInfo).port}`;
}

export async function startServer(scheme: "http" | "https" = "https"): Promise<Server> {
  certificate ??= makeCertificate();
  const tls = await certificate;
  const env = { SSL_CERT_FILE: join(scratchDir(), "authority.pem") };
  writeFileSync(env.SSL_CERT_FILE, tls.cert);

  const handle: Handler = (request, response) => {
    const path = (request.url ?? "").replace(/\?.*/, "");
    const { authorization } = request.headers;
    server.requests.push({ path, authorization });
    const route = server.routes.get(path);
    if (route === undefined) response.writeHead(404).end();
    else if (typeof route === "function") route(request, response);
    else if (route instanceof Uint8Array) response.end(route);
    else if (server.token && authorization !== `Bearer ${server.token}`) response.writeHead(401).end();
    else response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(route));
  };
  const host = await listen(scheme === "https" ? https.createServer(tls, handle) : http.createServer(handle));
  const server: Server = { host, url: `${scheme}://${host}`, routes: new Map(), requests: [], env };
  return server;
}

/** Answers the next requests for a path with these handlers, in turn, and then as before. */
export function interpose(server: Server, path: string, ...handlers: Handler[]): void {
  const usual = server.routes.get(path);
  server.routes.set(path, (request: IncomingMessage, response: ServerResponse) => {
    const handler = handlers.shift();
    if (handlers.length === 0) server.routes.set(path, usual);
    handler?.(request, response);
  });
}
