import { spawn } from "node:child_process";
import dns from "node:dns";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import http from "node:http";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { trustedAuthorities } from "../../src/registry/authorities.js";
import { tokenVariable } from "../../src/registry/credentials.js";
import { smallRelease, startNetworkMirror, startRegistry, zipPath } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { interpose, listen, startServer } from "../support/registry-server.js";

const release = await smallRelease("acme/widget", "1.0.0");
const VERSIONS = "/v1/providers/acme/widget/versions";
const TOKEN = "s3cret-token";

async function setUp() {
  const registry = await startRegistry([release]);
  return { registry, user: newUser(registry.env), source: `${registry.host}/acme/widget` };
}

const answer = (status, headers?) => (_request, response) => response.writeHead(status, headers).end();

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
}

test("a token comes from the environment, then the files, then a helper, and goes only with metadata", async () => {
  const { registry, user, source } = await setUp();
  const { host } = registry;
  const accepts = async (token) => {
    registry.token = token;
    expect((await user.get(source)).version).toBe("1.0.0");
  };
  registry.token = TOKEN;
  expect(await user.refusal(source)).toContain(`set ${tokenVariable(host)}`);

  const helper = join(user.home, ".terraform.d/plugins/terraform-credentials-vault");
  write(join(user.home, ".terraformrc"), 'credentials_helper "vault" { args = ["first"] }');
  write(helper, `#!/bin/sh\necho ${TOKEN}`);
  expect(await user.refusal(source)).toBe(
    `the credentials helper ${helper} did not answer with JSON. To see why, run it with \`get ${host}\`.`,
  );
  write(helper, `#!/bin/sh\necho "{\\"token\\": \\"$*\\"}"`);
  await accepts(`first get ${host}`);

  write(join(user.home, ".tofurc"), `credentials "${host}" { token = "from-block" }`);
  await accepts("from-block");
  const stored = join(user.home, ".terraform.d/credentials.tfrc.json");
  write(stored, `{"credentials": {"${host}": {"token": "${TOKEN}`);
  await accepts("from-block");
  expect(user.warnings()).toEqual([
    `no credentials or \`host\` blocks are taken from ${stored}: line 1 is not understood.`,
  ]);
  write(stored, JSON.stringify({ credentials: { [host]: { token: "from-login" } } }));
  await accepts("from-login");
  vi.stubEnv("TF_CLI_CONFIG_FILE", join(user.home, ".tofurc"));
  await accepts("from-block");
  vi.stubEnv(tokenVariable(host), `${TOKEN}\n`);
  await accepts(TOKEN);

  registry.token = "another";
  expect(await user.refusal(source)).toMatch(/answered 401. It refuses the token from TF_TOKEN_127_0_0_1:\d+\.$/);
  expect(registry.requests.filter(({ path, authorization }) => path.startsWith("/files") && authorization)).toEqual([]);
  expect(tokenVariable("my-registry.example")).toBe("TF_TOKEN_my__registry_example");
});

test("a token reaches no other host, by redirect or by discovery, and no message", async () => {
  const { registry, user, source } = await setUp();
  const other = await startRegistry([release]);
  vi.stubEnv(tokenVariable(registry.host), TOKEN);
  registry.token = TOKEN;
  registry.routes.set("/moved", registry.routes.get(VERSIONS));
  interpose(registry, VERSIONS, answer(301, { location: "/moved" }), answer(302, { location: other.url + VERSIONS }));
  await user.get(source);
  await user.get(source);

  interpose(registry, VERSIONS, answer(302, { location: `${other.url}/${TOKEN}?signature=private` }));
  other.routes.set(`/${TOKEN}`, answer(400));
  expect(await user.refusal(source)).toBe(`${other.url}/[token] answered 400.`);

  registry.routes.set("/.well-known/terraform.json", { "providers.v1": `${other.url}/v1/providers` });
  await user.get(source);
  expect(new Set(other.requests.map(({ authorization }) => authorization))).toEqual(new Set([undefined]));
});

test("a password in a mirror's URL is sent, and never shown", async () => {
  const mirror = await startNetworkMirror([release], { scheme: "http" });
  const user = newUser({ SPANDREL_MIRROR: `http://me:p%40ss@${mirror.host}/mirror` });
  await user.get("acme/widget");
  expect(new Set(mirror.requests.map((request) => request.authorization))).toEqual(
    new Set([`Basic ${btoa("me:p@ss")}`]),
  );
  expect(await user.refusal("acme/gadget")).toContain(`the mirror ${mirror.url}/mirror has`);
});

test("a private authority is trusted through either variable, and not otherwise", async () => {
  const { registry, user, source } = await setUp();
  vi.stubEnv("SSL_CERT_FILE", undefined);
  expect(await user.refusal(source)).toMatch(/certificate of .* is not trusted.*\n.*SSL_CERT_FILE/);
  expect([registry.requests, user.events]).toEqual([[], []]);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", registry.env.SSL_CERT_FILE);
  expect((await user.get(source)).version).toBe("1.0.0");
});

test("the system's authorities count unless a variable names others", async () => {
  const { user } = await setUp();
  const pem = (text) => `-----BEGIN CERTIFICATE-----\n${text}\n-----END CERTIFICATE-----`;
  const at = (name) => join(user.home, name);
  for (const name of ["bundle", "certs/company", "file", "dir/one"]) write(at(name), `# A comment\n${pem(name)}\n`);
  const system = { files: [at("absent"), at("bundle")], folders: [at("certs"), at("absent")] };
  const own = (env) => trustedAuthorities(env, system).filter((text) => text.length < 100);

  expect(own({})).toEqual([pem("bundle"), pem("certs/company")]);
  expect(own({ SSL_CERT_FILE: at("file"), SSL_CERT_DIR: at("dir") })).toEqual([pem("file"), pem("dir/one")]);
});

// While a listener's queue is full, the kernel drops a new connection's first packet, which is sent again a second later.
const SLOW_LISTENER = `const net = require("node:net");
const server = net.createServer((near) => require("node:stream").pipeline(near, net.connect(process.argv[1], "127.0.0.1"), near, () => {}));
server.listen({ host: "127.0.0.1", port: 0, backlog: 1 }, () => {
  require("node:fs").writeSync(1, String(server.address().port));
  require("node:fs").readSync(0, Buffer.alloc(1));
});`;

test("an address that is slow to connect is not given up for the next", async () => {
  const mirror = await startNetworkMirror([release], { scheme: "http" });
  const slow = spawn(process.execPath, ["-e", SLOW_LISTENER, new URL(mirror.url).port]);
  onTestFinished(() => void slow.kill());
  const port = Number(await once(slow.stdout, "data"));
  const queued = [1, 2].map(() => connect(port, "127.0.0.1").on("error", () => {}));
  await Promise.all(queued.map((socket) => once(socket, "connect")));
  const next = createServer((socket) => socket.destroy()).listen(port, "127.0.0.2");
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((_name, _options, done) => {
    setTimeout(() => slow.stdin.write("x"), 400).unref();
    done(
      null,
      ["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 })),
    );
  });
  onTestFinished(() => {
    lookup.mockRestore();
    next.close();
  });
  slow.stdin.on("error", () => {});

  const user = newUser({ SPANDREL_MIRROR: `http://localhost:${port}/mirror` });
  expect((await user.get("acme/widget")).version).toBe("1.0.0");
  expect([lookup.mock.calls.length > 0, user.events.filter(({ kind }) => kind === "retry")]).toEqual([true, []]);
});

test("proxies carry https in a tunnel and http in the open, unless NO_PROXY says no", async () => {
  const { registry, user, source } = await setUp();
  const mirror = await startNetworkMirror([release], { scheme: "http" });
  const seen: string[] = [];
  const proxy = http.createServer((request, response) => {
    seen.push(request.url);
    http.get(mirror.url + new URL(request.url).pathname, (reply) => reply.pipe(response.writeHead(reply.statusCode)));
  });
  proxy.on("connect", (request, socket) => {
    if (request.headers["proxy-authorization"] !== `Basic ${btoa("me:pass")}`) {
      socket.end("HTTP/1.1 407 Who\r\n\r\n");
      return;
    }
    seen.push(request.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(Number(new URL(registry.url).port), "127.0.0.1"), socket, () => {});
  });
  const host = await listen(proxy);

  vi.stubEnv("HTTPS_PROXY", `http://me:100%@${host}`);
  expect(await user.refusal(source)).toContain("HTTPS_PROXY has a stray %");
  vi.stubEnv("HTTPS_PROXY", `http://me:wrong@${host}`);
  expect(await user.refusal(source)).toMatch(`the proxy ${host} refuses`);
  vi.stubEnv("HTTPS_PROXY", `http://me:pass@${host}`);
  await user.get(source);
  expect(new Set(seen.splice(0))).toEqual(new Set([registry.host]));
  vi.stubEnv("NO_PROXY", registry.host);
  await user.get(source);
  expect(seen).toEqual([]);

  vi.stubEnv("http_proxy", host);
  vi.stubEnv("SPANDREL_MIRROR", `${mirror.url}/mirror`);
  await user.get("acme/widget");
  expect(seen).toContain(mirror.url + zipPath(release));
});

test("a busy server, a broken download and a stalled one are tried again", async () => {
  const { registry, user, source } = await setUp();
  vi.stubEnv("TF_REGISTRY_CLIENT_TIMEOUT", "2");
  const begin = (response, then?) => response.writeHead(200, { "content-length": 100 }).write("PK", then);
  interpose(registry, VERSIONS, answer(429, { "retry-after": "0.3" }));
  interpose(
    registry,
    zipPath(release),
    (_request, response) => begin(response, () => response.destroy()),
    (_request, response) => begin(response),
  );
  await user.get(source);
  expect(user.events.filter(({ kind }) => kind === "retry")).toMatchObject([
    { attempt: 2, delayMs: 300, reason: `${registry.host} answered 429` },
    { attempt: 2, label: `${source} 1.0.0` },
    { attempt: 3, reason: `${registry.host} timed out` },
  ]);
  expect(user.events.flatMap((event) => event.outcome ?? [])).toEqual(["failed", "failed", "done"]);
});

test("retries, redirects and sizes are bounded", async () => {
  const { registry, user, source } = await setUp();
  interpose(registry, zipPath(release), (_request, response) =>
    response.writeHead(200, { "content-length": 3e9 }).write("PK"),
  );
  expect(await user.refusal(source)).toContain("larger than the limit of 2 GiB");
  registry.routes.set(VERSIONS, (_request, response) => response.write(Buffer.alloc(17 << 20)));
  expect(await user.refusal(source)).toContain("larger than the limit of 16 MiB");
  registry.routes.set(VERSIONS, answer(302, { location: VERSIONS }));
  expect(await user.refusal(source)).toContain("redirects more than 10 times");

  registry.routes.set(VERSIONS, answer(503));
  registry.requests.length = 0;
  expect(await user.refusal(source)).toContain(`after 4 attempts: ${registry.host} answered 503`);
  expect(registry.requests.filter(({ path }) => path === VERSIONS)).toHaveLength(4);
  expect(user.stored()).toEqual([]);
  expect(await user.refusal(`${(await startServer("http")).host}/acme/widget`)).toContain("does not speak https");
});
