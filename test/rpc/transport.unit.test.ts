// Plain HTTP/2 peers, which can do what a gRPC library will not.
import { once } from "node:events";
import * as http2 from "node:http2";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import hpack from "hpack.js";
import { expect, onTestFinished, test } from "vitest";
import { unary } from "../../src/rpc/client.js";
import { callHeaders, dial, exchange, framed, MessageReader, STATUS, StatusError } from "../../src/rpc/http2-call.js";
import { MAX_HEADER_BYTES } from "../../src/rpc/large-headers.js";
import { startProxy } from "../../src/rpc/proxy.js";
import { SESSION_WINDOW_BYTES, STREAM_WINDOW_BYTES } from "../../src/rpc/session.js";

const LOOPBACK = { host: "127.0.0.1", port: 0 };
const ROOMY = { maxSessionMemory: 10_000, maxSendHeaderBlockLength: 1e8 };
const OK = { ":status": "200" };
const soon = (read) => expect.poll(read, { timeout: 30_000 });
const pattern = (size, seed = 0) => Buffer.alloc(size, `call ${seed};`);

function sessionTo(port) {
  const session = dial({ ...LOOPBACK, port });
  onTestFinished(() => session.destroy());
  return session;
}

async function clientOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return sessionTo(server.address().port);
}

const serverWith = (options, onStream) =>
  http2.createServer({ ...ROOMY, ...options }).on("stream", (stream, headers) => {
    stream.on("error", () => {});
    onStream(stream, headers);
  });

function echo(stream) {
  stream.respond(OK, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
  stream.pipe(stream);
}

async function proxyTo(upstream, interceptors = {}) {
  const proxy = await startProxy({ listen: LOOPBACK, upstream, interceptors: new Map(Object.entries(interceptors)) });
  onTestFinished(() => proxy.close());
  return proxy;
}

function plainClient(port, options = {}) {
  const client = http2.connect(`http://127.0.0.1:${port}`, { ...ROOMY, ...options }).on("error", () => {});
  onTestFinished(() => client.destroy());
  return client;
}

const PEERS = [
  ["the usual settings", {}],
  ["a narrow window and no header table", { settings: { initialWindowSize: 1000, headerTableSize: 0 } }],
  ["a wide window, and padding", { settings: { initialWindowSize: 1e7 }, paddingStrategy: 1 }],
];
const BODIES = [0, 1, 999, 1000, 16_384, 16_385, 65_535, 65_536, 300_000].map((size) => pattern(size, size));

test.each(PEERS)("calls at once keep their bytes, between peers with %s", async (_, options) => {
  const upstream = await clientOf(serverWith(options, echo));
  const { port } = await proxyTo(upstream, { "/intercepted": (request, forward) => forward(request) });
  const client = plainClient(port, options);
  for (const path of ["/relayed", "/intercepted"]) {
    const replies = await Promise.all(
      BODIES.map((body) => buffer(client.request(callHeaders(path)).end(framed(body)))),
    );
    expect(replies.map((reply, at) => reply.equals(framed(BODIES[at])))).not.toContain(false);
  }
});

test("a call that times out is cancelled at the server", async () => {
  const codes = [];
  const session = await clientOf(
    serverWith({}, (stream) => stream.resume().on("close", () => codes.push(stream.rstCode))),
  );
  await expect(unary(session, "/hang", pattern(5), 500)).rejects.toMatchObject({ code: STATUS.overdue });
  await soon(() => codes).toEqual([http2.constants.NGHTTP2_CANCEL]);
});

test.each([20_000, 70_000, 500_000])("a trailer of %i bytes passes a proxy, and spoils no other call", async (size) => {
  const state = pattern(size).toString("base64").slice(0, size);
  const failure = { "grpc-status": "2", "grpc-status-details-bin": state };
  const held = [];
  const server = serverWith({ paddingStrategy: 1 }, (stream, { ":path": path }) => {
    if (path === "/held") return held.push(stream);
    stream.resume();
    if (path !== "/after-headers") return stream.respond({ ...OK, ...failure }, { endStream: true });
    stream.respond({ ...OK, state }, { waitForTrailers: true });
    stream.once("wantTrailers", () => stream.sendTrailers(failure)).end();
  });
  const { port } = await proxyTo(await clientOf(server), {
    "/intercepted": (request, forward) => forward(request),
    "/own": () => Promise.reject(new StatusError(failure)),
  });
  const session = sessionTo(port);
  const other = unary(session, "/held", pattern(5));
  await soon(() => held.length).toBe(1);

  for (const path of ["/own", "/relayed", "/intercepted", "/after-headers"]) {
    const { code, trailers } = await unary(session, path, pattern(5)).catch((error) => error);
    expect([code, trailers["grpc-status-details-bin"] === state], path).toEqual([2, true]);
  }
  echo(held[0]);
  expect(await other).toEqual(pattern(5));
});

test("a large trailer in the Huffman code, as Go sends it, is read", async () => {
  const state = pattern(90_000).toString("base64");
  const compressor = hpack.compressor.create({ table: { maxSize: 0 } });
  const fields = Object.entries({ ...OK, "grpc-status": "2", "grpc-status-details-bin": state });
  compressor.write(fields.map(([name, value]) => ({ name, value, huffman: true, incremental: false })));
  const block = compressor.read();
  const frames = [Buffer.from("000000040000000000", "hex")];
  for (let at = 0; at < block.length; at += 16_384) {
    const part = block.subarray(at, at + 16_384);
    const flags = (at === 0 ? 1 : 0) | (at + part.length === block.length ? 4 : 0);
    frames.push(Buffer.from([0, part.length >> 8, part.length & 255, at === 0 ? 1 : 9, flags, 0, 0, 0, 1]), part);
  }
  const server = createServer((socket) => {
    const onData = (chunk) => chunk.includes("marker") && socket.write(Buffer.concat(frames));
    socket.on("data", onData).on("error", () => {});
  });

  const { trailers } = await unary(await clientOf(server), "/", Buffer.from("marker")).catch((error) => error);
  expect([block.length < state.length, trailers["grpc-status-details-bin"] === state]).toEqual([true, true]);
});

test("headers beyond the limit fail the call, with the cause", async () => {
  const large = "~".repeat(MAX_HEADER_BYTES);
  const session = await clientOf(serverWith({}, (stream) => stream.respond({ large }, { endStream: true })));
  await expect(unary(session, "/", pattern(5))).rejects.toThrow(`more than ${MAX_HEADER_BYTES} bytes`);
});

test("calls beyond the server's limit wait for their turn", async () => {
  const session = await clientOf(serverWith({ settings: { maxConcurrentStreams: 1 } }, echo));
  await unary(session, "/", pattern(1));
  expect(await Promise.all([1, 2, 3].map((n) => unary(session, "/", pattern(9, n))))).toEqual(
    [1, 2, 3].map((n) => pattern(9, n)),
  );
});

test("a caller that does not read holds back the server, and stalls no other call", async () => {
  const chunk = pattern(1 << 20);
  const total = (4 * STREAM_WINDOW_BYTES) / chunk.length;
  let written = 0;
  const server = serverWith({}, async (stream, headers) => {
    if (headers[":path"] !== "/flood") return echo(stream);
    stream.resume().respond(OK);
    for (; written < total; written++) await new Promise((resolve) => stream.write(chunk, resolve));
    stream.end();
  });
  const client = plainClient((await proxyTo(await clientOf(server))).port);
  await once(client, "connect");
  client.setLocalWindowSize(SESSION_WINDOW_BYTES);
  const flood = client.request(callHeaders("/flood")).end();
  await soon(() => written).toBeGreaterThanOrEqual(total / 4 - 1);
  expect(await buffer(client.request(callHeaders("/")).end("other"))).toEqual(Buffer.from("other"));
  expect(written).toBeLessThan(total / 2);
  expect((await buffer(flood)).length).toBe(total * chunk.length);
});

test("a connection carries more than its first window", async () => {
  const { port } = await proxyTo(undefined, { "/": async (request) => Buffer.from(String(request.length)) });
  const [session, body] = [sessionTo(port), pattern(SESSION_WINDOW_BYTES / 32)];
  for (let count = 0; count < 33; count++) expect(Number(await unary(session, "/", body))).toBe(body.length);
});

test("a response that comes before the request has ended closes the call", async () => {
  const server = serverWith({}, (stream) => stream.respond({ ...OK, "grpc-status": "12" }, { endStream: true }));
  const upstream = await clientOf(server);
  for (const session of [upstream, sessionTo((await proxyTo(upstream)).port)])
    await expect(unary(session, "/", pattern(1_000_000))).rejects.toMatchObject({ code: STATUS.unimplemented });
});

test("a proxy that drains answers its running call and takes no other", async () => {
  const calls = [];
  const proxy = await proxyTo(undefined, { "/": () => new Promise((resolve) => calls.push(resolve)) });
  const session = sessionTo(proxy.port);
  const running = unary(session, "/", pattern(5));
  await soon(() => calls.length).toBe(1);
  const drained = proxy.drain();
  await soon(() => session.closed).toBe(true);

  await expect(unary(session, "/", pattern(5))).rejects.toThrow("the server is shutting down");
  calls[0](pattern(7));
  expect([await running, await drained, calls.length]).toEqual([pattern(7), undefined, 1]);
});

test("a call that cannot be made says why", async () => {
  const failure = async (server) => unary(await clientOf(server), "/", pattern(5));
  const http1 = createServer((socket) => socket.resume().end("HTTP/1.1 400 Bad Request\r\n\r\n"));
  await expect(failure(http1)).rejects.toThrow("does not speak HTTP/2");
  const annoyed = serverWith({}, (stream) => stream.session.goaway(11, 0, Buffer.from("calm\ndown")));
  await expect(failure(annoyed)).rejects.toThrow('with HTTP/2 code 11 and the words "calm\\ndown"');
});

test("the forwarded calls of a caller that hangs up are cancelled", async () => {
  const streams = [];
  const upstream = await clientOf(serverWith({}, (stream) => streams.push(stream.resume())));
  const { port } = await proxyTo(upstream, { "/intercepted": (request, forward) => forward(request) });
  const socket = connect(port, "127.0.0.1");
  const client = plainClient(port, { createConnection: () => socket });
  for (const path of ["/relayed", "/intercepted"])
    client
      .request(callHeaders(path))
      .on("error", () => {})
      .end(framed(pattern(5)));
  await soon(() => streams.length).toBe(2);
  socket.destroy();
  await soon(() => streams.map((stream) => stream.closed && stream.rstCode)).toEqual([8, 8]);
});

test("an interceptor hears only a request of exactly one whole message", async () => {
  const heard = [];
  const { port } = await proxyTo(undefined, {
    "/": async (request) => {
      heard.push(`${request}`);
      return request;
    },
  });
  const client = plainClient(port);
  const statusOf = async (body) =>
    (await once(client.request(callHeaders("/")).end(body).resume(), "response"))[0]["grpc-status"];
  const one = framed(Buffer.from("one"));
  const zipped = framed(gzipSync("zipped")).fill(1, 0, 1);
  const bodies = [
    Buffer.alloc(0),
    one.subarray(0, -1),
    Buffer.concat([one, one]),
    Buffer.from("00ffffffff", "hex"),
    zipped,
  ];

  expect(await Promise.all(bodies.map(statusOf))).toEqual(["13", "13", "13", "8", undefined]);
  expect(heard).toEqual(["zipped"]);
  expect((await exchange(sessionTo(port), callHeaders("/"), Buffer.alloc(0))).message).toHaveLength(0);
});

test("messages are the same wherever their bytes are split", () => {
  const messages = ["", "a", "", "longer one"].map((text) => Buffer.from(text));
  const bytes = Buffer.concat(messages.map(framed));
  for (let size = 1; size <= bytes.length; size++) {
    const heard = [];
    const reader = new MessageReader((message) => heard.push(message));
    for (let at = 0; at < bytes.length; at += size) reader.add(bytes.subarray(at, at + size));
    expect([heard, reader.isBetweenMessages]).toEqual([messages, true]);
  }
});
