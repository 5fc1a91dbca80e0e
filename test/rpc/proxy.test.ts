import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { Client, credentials, Metadata, Server, ServerCredentials, status } from "@grpc/grpc-js";
import { expect, onTestFinished, test } from "vitest";
import { createTlsIdentity } from "../../src/plugin/certificate.js";
import { subscribe } from "../../src/rpc/client.js";
import { callHeaders, dial, exchange, statusError } from "../../src/rpc/http2-call.js";
import { startProxy } from "../../src/rpc/proxy.js";
import { scratchDir } from "../support/tools.js";

const LOOPBACK = { host: "127.0.0.1", port: 0 };
const bytes = (text) => Buffer.from(text);
const CHANNEL_OPTIONS = {
  "grpc.max_receive_message_length": -1,
  "grpc.enable_http_proxy": 0,
  "grpc-node.max_session_memory": Number.MAX_SAFE_INTEGER,
};
const asIs = (message) => message;
const unary = (client, path, request) => promisify(client.makeUnaryRequest.bind(client))(path, asIs, asIs, request);
const codec = { requestSerialize: asIs, requestDeserialize: asIs, responseSerialize: asIs, responseDeserialize: asIs };

/** A real gRPC server behind a proxy, and a real client in front of it. */
async function setUp(interceptors = {}) {
  // Without channelz, `forceShutdown` leaves connections open.
  const server = new Server({ ...CHANNEL_OPTIONS, "grpc.enable_channelz": 1 });
  const seen = { started: 0, cancelled: 0, deadline: 0 };
  const handlers = {
    Echo(call, reply) {
      call.sendMetadata(call.metadata);
      reply(null, call.request, call.metadata);
    },
    Fail: (call, reply) => reply({ code: status.ABORTED, details: "100% naïve\nno", metadata: call.metadata }),
    Hang(call) {
      seen.started++;
      seen.deadline = Number(call.getDeadline());
      call.on("cancelled", () => seen.cancelled++);
    },
    Chat: (call) => call.on("data", (message) => call.write(message)).on("end", () => call.end()),
  };
  const method = (name) => ({ path: `/t/${name}`, requestStream: name === "Chat", responseStream: name === "Chat" });
  server.addService(Object.fromEntries(Object.keys(handlers).map((n) => [n, { ...method(n), ...codec }])), handlers);
  const port = await new Promise((resolve) =>
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (_, bound) => resolve(bound)),
  );
  const upstream = dial({ ...LOOPBACK, port });
  const proxy = await startProxy({ listen: LOOPBACK, upstream, interceptors: new Map(Object.entries(interceptors)) });
  const client = new Client(`127.0.0.1:${proxy.port}`, credentials.createInsecure(), CHANNEL_OPTIONS);
  onTestFinished(() => {
    client.close();
    proxy.close();
    upstream.destroy();
    server.forceShutdown();
  });
  return { server, client, seen, upstream };
}

const same = (request, forward) => forward(request);

test.each([
  ["forwarded", {}],
  ["intercepted", { "/t/Echo": same, "/t/Fail": same, "/t/Hang": same, "/t/New": same }],
])("a %s call keeps its bytes, metadata, status, deadline and cancellation", async (_, interceptors) => {
  const { server, client, seen } = await setUp(interceptors);
  const metadata = new Metadata();
  metadata.add("x-bin", bytes("one"));
  metadata.add("x-bin", bytes("\0two"));
  const send = (path, options = {}) =>
    client.makeUnaryRequest(path, asIs, asIs, bytes(""), metadata, options, () => {});

  const large = Buffer.alloc(20_000_000, "large");
  expect((await unary(client, "/t/Echo", large)).equals(large)).toBe(true);

  const echo = send("/t/Echo");
  const [[headers], [ended]] = await Promise.all([once(echo, "metadata"), once(echo, "status")]);
  expect([headers.get("x-bin"), ended.metadata.get("x-bin")]).toEqual([metadata.get("x-bin"), metadata.get("x-bin")]);

  const [failed] = await once(send("/t/Fail"), "status");
  expect(failed).toMatchObject({ code: status.ABORTED, details: "100% naïve\nno" });
  expect(failed.metadata.get("x-bin")).toEqual(metadata.get("x-bin"));
  await expect(unary(client, "/t/New", bytes(""))).rejects.toMatchObject({ code: status.UNIMPLEMENTED });

  const deadline = Date.now() + 3_600_000;
  const hanging = send("/t/Hang", { deadline });
  await expect.poll(() => seen.started, { timeout: 30_000 }).toBe(1);
  expect(Math.abs(seen.deadline - deadline)).toBeLessThan(60_000);
  hanging.cancel();
  await expect.poll(() => seen.cancelled, { timeout: 30_000 }).toBe(1);

  const orphan = once(send("/t/Hang"), "status");
  await expect.poll(() => seen.started, { timeout: 30_000 }).toBe(2);
  server.forceShutdown();
  expect((await orphan)[0].code).toBe(status.UNAVAILABLE);
  await expect(unary(client, "/t/Echo", bytes(""))).rejects.toMatchObject({ code: status.UNAVAILABLE });
});

// Node's servers hang up after about a thousand resets.
test.each([
  ["answered", "/t/Echo", 1, status.OK],
  ["answered before it is all sent", "/t/New", 200_000, status.UNIMPLEMENTED],
])("a forwarded call that is %s can be made any number of times", async (_, path, size, expected) => {
  const { client } = await setUp();
  const codes = new Set();
  for (let count = 0; count < 2000; count++) {
    const call = client.makeUnaryRequest(path, asIs, asIs, Buffer.alloc(size), () => {});
    codes.add((await once(call, "status"))[0].code);
  }
  expect([...codes]).toEqual([expected]);
});

test("a subscriber that throws ends its own call alone", async () => {
  const { upstream } = await setUp();
  const deaf = subscribe(upstream, "/t/Chat", bytes("one"), () => JSON.parse("{"));
  await expect(deaf).rejects.toThrow(SyntaxError);
  expect((await exchange(upstream, callHeaders("/t/Echo"), bytes("two"))).message).toEqual(bytes("two"));
});

test("a stream flows both ways before either side has ended", async () => {
  const { client } = await setUp();
  const chat = client.makeBidiStreamRequest("/t/Chat", asIs, asIs);
  for (const word of ["one", "two"]) {
    chat.write(bytes(word));
    expect(await once(chat, "data")).toEqual([bytes(word)]);
  }
  expect((await once(chat.end(), "status"))[0].code).toBe(status.OK);
});

test("an interceptor may rewrite, call another method, or refuse", async () => {
  const { client } = await setUp({
    "/t/Twice": async (request, forward) => Buffer.concat([await forward(request, "/t/Echo"), request]),
    "/t/Refuse": () => Promise.reject(statusError(status.NOT_FOUND, "no café\n%")),
  });
  expect(await unary(client, "/t/Twice", bytes("ab"))).toEqual(bytes("abab"));
  await expect(unary(client, "/t/Refuse", bytes(""))).rejects.toMatchObject({ code: 5, details: "no café\n%" });
});

test("under TLS only the one trusted client is served", async () => {
  const { upstream } = await setUp();
  const [own, friend, stranger] = await Promise.all([1, 2, 3].map(() => createTlsIdentity()));
  const tls = (self, peer) => ({ cert: self.certificatePem, key: self.keyPem, ca: peer.certificatePem });
  const listen = { path: join(scratchDir(), "socket") };
  const proxy = await startProxy({ listen, tls: tls(own, friend), upstream, interceptors: new Map() });
  onTestFinished(() => proxy.close());
  const callAs = (self) => exchange(dial(listen, tls(self, own)), callHeaders("/t/Echo"), bytes("hi"));

  expect((await callAs(friend)).message).toEqual(bytes("hi"));
  await expect(callAs(stranger)).rejects.toMatchObject({ code: status.UNAVAILABLE });
});
