// A loopback stand-in for the parts of Azure that the SQL server case touches: cloud
// metadata, sign-in, Resource Manager and Microsoft Graph, all on one HTTPS port.
// The real azurerm (4.74.0) and azuread (3.8.0) providers run against it unmodified.
//
//   as a library:  const { env, requests, store, close } = await startMockAzure();
//   as a wrapper:  node mock-azure.mjs -- COMMAND [ARG...]
//
// Nothing outlives the mock, so steps that share resources must share one mock.
// Set MOCK_AZURE_LOG=1 to print each request to stderr.
// Trust goes through SSL_CERT_FILE, which Go programs ignore on macOS and Windows.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { createServer } from "node:https";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const TENANT_ID = "00000000-0000-4000-8000-000000000001";
const SUBSCRIPTION_ID = "00000000-0000-4000-8000-000000000002";
const CLIENT_ID = "00000000-0000-4000-8000-000000000003";
const OBJECT_ID = "00000000-0000-4000-8000-000000000004";
const GROUP = {
  id: "00000000-0000-4000-8000-000000000005",
  displayName: "Database Administrators",
  securityEnabled: true,
  mailEnabled: false,
  groupTypes: [],
};

// Resource Manager paths ignore case; these patterns match the lower-cased form.
const RESOURCE_GROUP = /^\/subscriptions\/[^/]+\/resourcegroups\/[^/]+/;
const SQL_SERVER = new RegExp(`${RESOURCE_GROUP.source}/providers/microsoft\\.sql/servers/[^/]+`);

// Every handler answers with [status, JSON body].
const failure = (status, code, message) => [status, { error: { code, message } }];
const notFound = (path) => failure(404, "ResourceNotFound", `Nothing exists at ${path}.`);
const unsupported = (method, path) => failure(400, "NotMocked", `The mock has no ${method} ${path}.`);

function cloudMetadata(origin) {
  return [
    200,
    {
      name: "AzureCloud",
      authentication: { loginEndpoint: origin, audiences: [origin], tenant: "common", identityProvider: "AAD" },
      resourceManager: origin,
      microsoftGraphResourceId: origin,
      suffixes: { keyVaultDns: "vault.invalid", sqlServerHostname: "database.invalid", storage: "storage.invalid" },
    },
  ];
}

// The providers read the token's claims but do not check its signature.
function token() {
  const claims = { oid: OBJECT_ID, tid: TENANT_ID, appid: CLIENT_ID, exp: Math.floor(Date.now() / 1000) + 3600 };
  const parts = [{ alg: "none", typ: "JWT" }, claims].map((part) =>
    Buffer.from(JSON.stringify(part)).toString("base64url"),
  );
  return [200, { token_type: "Bearer", expires_in: 3600, access_token: `${parts.join(".")}.` }];
}

// The directory is read-only and holds one group, which has no members or owners.
function graph(method, url) {
  const [, , collection, id, relation] = url.pathname.split("/");
  if (method !== "GET" || collection !== "groups") return unsupported(method, url.pathname);
  if (!id) {
    const name = /displayName eq '([^']*)'/.exec(url.searchParams.get("$filter") ?? "")?.[1] ?? GROUP.displayName;
    return [200, { value: name.toLowerCase() === GROUP.displayName.toLowerCase() ? [GROUP] : [] }];
  }
  if (id !== GROUP.id) return notFound(url.pathname);
  return [200, relation ? { value: [] } : GROUP];
}

// Fills in what Azure adds to a server, and drops the password, which Azure never returns.
function settleServer(server, previous) {
  const { administratorLoginPassword, ...given } = server.properties;
  server.properties = {
    ...given,
    // The login is fixed at creation; Azure invents one for an Entra-only server.
    administratorLogin: previous?.properties.administratorLogin ?? given.administratorLogin ?? "CloudSA00000000",
    fullyQualifiedDomainName: `${server.name}.database.invalid`,
    state: "Ready",
  };
}

// Children that a server has without anyone creating them, as they read before any write.
const SERVER_DEFAULTS = new Map([
  ["/connectionpolicies/default", { properties: { connectionType: "Default" } }],
  ["/sqlvulnerabilityassessments/default", { properties: { state: "Disabled" } }],
  ["/restorabledroppeddatabases", { value: [] }],
]);

// These two children are views of the server's own `administrators` property.
const ENTRA_ADMIN = "/administrators/activedirectory";
const ENTRA_ONLY = "/azureadonlyauthentications/default";

function entraSetting(server, child, method, path, body) {
  const admin = server.properties.administrators;
  if (method === "PUT") {
    server.properties.administrators = { ...admin, ...body.properties };
  } else if (method === "DELETE") {
    if (child === ENTRA_ADMIN) delete server.properties.administrators;
    else if (admin) admin.azureADOnlyAuthentication = false;
    return [200, {}];
  }
  const properties = server.properties.administrators;
  return properties ? [200, { id: path, properties }] : notFound(path);
}

// Resource Manager: a store keyed by lower-cased resource ID. Every operation finishes at once.
function resourceManager(store, method, path, body) {
  const key = path.toLowerCase();
  const groupKey = RESOURCE_GROUP.exec(key)?.[0];
  const serverKey = SQL_SERVER.exec(key)?.[0];
  const child = serverKey && key.slice(serverKey.length);
  const below = (parent) => [...store.keys()].filter((other) => other.startsWith(`${parent}/`));

  if (!groupKey) return unsupported(method, path);
  if (key !== groupKey && !store.has(groupKey)) return failure(404, "ResourceGroupNotFound", `No group holds ${path}.`);
  if (child && !store.has(serverKey)) return failure(404, "ParentResourceNotFound", `No server holds ${path}.`);
  if (child === ENTRA_ADMIN || child === ENTRA_ONLY)
    return entraSetting(store.get(serverKey), child, method, path, body);
  if (method === "GET" && key === `${groupKey}/resources`) {
    const topLevel = below(groupKey).filter((other) => other.slice(groupKey.length).split("/").length === 5);
    return [200, { value: topLevel.map((other) => store.get(other)) }];
  }

  const previous = store.get(key);
  switch (method) {
    case "GET": {
      const found = previous ?? SERVER_DEFAULTS.get(child);
      return found ? [200, found] : notFound(path);
    }
    case "PUT": // Creates or overwrites: a name already in use is not an error.
    case "PATCH": {
      if (method === "PATCH" && !previous) return notFound(path);
      // A server keeps whatever a later PUT leaves out.
      const kept = method === "PATCH" || key === serverKey ? previous : undefined;
      const properties = { ...kept?.properties, ...body.properties, provisioningState: "Succeeded" };
      const resource = { ...kept, ...body, id: previous?.id ?? path, name: path.split("/").at(-1), properties };
      if (key === serverKey) settleServer(resource, previous);
      store.set(key, resource);
      return [200, resource];
    }
    case "DELETE": // Takes everything underneath with it, such as a server's firewall rules.
      for (const gone of [key, ...below(key)]) store.delete(gone);
      return [200, {}];
    default:
      return unsupported(method, path);
  }
}

function route(store, method, url, rawBody) {
  const path = decodeURIComponent(url.pathname);
  if (path === "/metadata/endpoints") return cloudMetadata(url.origin);
  if (path.endsWith("/oauth2/v2.0/token")) return token();
  if (/^\/(v1\.0|beta)\//.test(path)) return graph(method, url);
  return resourceManager(store, method, path, rawBody ? JSON.parse(rawBody) : {});
}

async function selfSignedCertificate(dir) {
  const [keyFile, certFile] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  await promisify(execFile)("openssl", [
    "req",
    "-x509",
    "-newkey",
    "ec",
    "-pkeyopt",
    "ec_paramgen_curve:prime256v1",
    "-nodes",
    "-days",
    "2",
    "-subj",
    "/CN=mock-azure",
    "-addext",
    "subjectAltName=IP:127.0.0.1",
    "-keyout",
    keyFile,
    "-out",
    certFile,
  ]);
  return { key: await readFile(keyFile), cert: await readFile(certFile), certFile };
}

/**
 * Starts the mock on a free port of 127.0.0.1. It answers from this process's event loop,
 * so launch providers asynchronously: spawnSync would deadlock.
 *
 * @returns {Promise<{
 *   env: Record<string, string>,
 *   requests: { method: string, path: string }[],
 *   store: Map<string, object>,
 *   close: () => Promise<void>,
 * }>} `env` is what a provider process needs; `store` maps lower-cased IDs to resources.
 */
export async function startMockAzure() {
  const dir = await mkdtemp(join(tmpdir(), "mock-azure-"));
  const { key, cert, certFile } = await selfSignedCertificate(dir);
  const requests = [];
  const store = new Map();

  const server = createServer({ key, cert }, async (request, response) => {
    const { method } = request;
    const path = request.url.split("?")[0];
    requests.push({ method, path });
    const [status, body] = await text(request)
      .then((rawBody) => route(store, method, new URL(request.url, `https://${host}`), rawBody))
      .catch((error) => failure(400, "BadRequest", error.message)); // Not 500, which providers retry.
    if (process.env.MOCK_AZURE_LOG) console.error(`mock-azure: ${status} ${method} ${path}`);
    response.writeHead(status, { "content-type": "application/json; charset=utf-8" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;

  const env = {
    SSL_CERT_FILE: certFile,
    ARM_METADATA_HOSTNAME: host,
    ARM_TENANT_ID: TENANT_ID,
    ARM_SUBSCRIPTION_ID: SUBSCRIPTION_ID,
    ARM_CLIENT_ID: CLIENT_ID,
    ARM_CLIENT_SECRET: "not-a-real-secret",
    // Never fall back to a real identity.
    ARM_USE_CLI: "false",
    ARM_USE_MSI: "false",
    ARM_USE_OIDC: "false",
    // Skip the catalogue look-ups and the pauses between polls.
    ARM_RESOURCE_PROVIDER_REGISTRATIONS: "none",
    ARM_PROVIDER_ENHANCED_VALIDATION: "false",
    GO_AZURE_SDK_SKIP_POLLING_DELAY: "true",
  };

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
    await rm(dir, { recursive: true, force: true });
  }

  return { env, requests, store, close };
}

// Runs a command against a fresh mock and returns the status a shell would report for it.
async function main([separator, command, ...args]) {
  if (separator !== "--" || !command) {
    console.error("usage: node mock-azure.mjs -- COMMAND [ARG...]");
    return 2;
  }
  const mock = await startMockAzure();
  try {
    const child = spawn(command, args, { stdio: "inherit", env: { ...process.env, ...mock.env } });
    // Keep serving while the command shuts down. Ctrl-C reaches it from the terminal.
    process.on("SIGINT", () => {}).on("SIGTERM", () => child.kill("SIGTERM"));
    const [code, signal] = await once(child, "exit");
    return code ?? 128 + constants.signals[signal];
  } catch (error) {
    console.error(`mock-azure: cannot run ${command}: ${error.message}`);
    return 127;
  } finally {
    await mock.close();
  }
}

const entry = process.argv[1];
if (entry && existsSync(entry) && realpathSync(entry) === fileURLToPath(import.meta.url)) {
  process.exitCode = await main(process.argv.slice(2));
}
