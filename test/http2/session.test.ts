// Node's HTTP/2, which is nghttp2, plays the other end.
import { once } from "node:events";
import * as http2 from "node:http2";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { ClientSession } from "../../src/http2/client-session.js";
import { PREFACE, SESSION_WINDOW_BYTES, STREAM_WINDOW_BYTES } from "../../src/http2/frame.js";
import { ServerSession } from "../../src/http2/server-session.js";

const POST = { ":method": "POST", ":path": "/" };
const OK = { ":status": "200" };
const ROOMY = { maxSessionMemory: 10_000, maxSendHeaderBlockLength: 1e8 };
const soon = (read) => expect.poll(read, { timeout: 30_000 });
const pattern = (size, seed = 0) => Buffer.alloc(size, `call ${seed};`);

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

async function clientOf(server) {
  const session = new ClientSession(connect(await listen(server), "127.0.0.1"), "http");
  onTestFinished(() => session.destroy());
  return session;
}

const nodeServer = (options, onStream) =>
  http2.createServer({ ...ROOMY, ...options }).on("stream", (stream, headers) => {
    stream.on("error", () => {});
    onStream(stream, headers);
  });

async function served(onCall, options = {}) {
  const sessions = [];
  const port = await listen(createServer((socket) => sessions.push(new ServerSession(socket, onCall))));
  const client = http2.connect(`http://127.0.0.1:${port}`, { ...ROOMY, ...options }).on("error", () => {});
  onTestFinished(() => client.destroy());
  await once(client, "remoteSettings");
  return { client, port, session: sessions[0] };
}

async function call(session, body, headers = {}) {
  const stream = session.request({ ...POST, ...headers });
  const parts = [];
  stream.read((part) => parts.push(part));
  stream.send(body, true);
  const [cause] = await once(stream, "close");
  return { cause, headers: parts[0], body: Buffer.concat(parts.filter(Buffer.isBuffer)) };
}

const echo = (stream, headers) => {
  stream.send({ ...OK, seen: Buffer.from(JSON.stringify(headers)).toString("base64") });
  stream.read((part, last) => stream.send(part, last));
};
const nodeEcho = (stream) => {
  stream.respond(OK);
  stream.pipe(stream);
};

async function seenBy(client, headers) {
  const [{ seen }] = await once(
    client
      .request({ ...POST, ...headers })
      .end()
      .resume(),
    "response",
  );
  return JSON.parse(Buffer.from(seen, "base64").toString());
}

test("headers arrive as sent, through the Huffman code and both tables", async () => {
  const { client } = await served(echo);
  // Among short codes, any byte is worth coding.
  for (let byte = 32; byte < 256; byte++) {
    const value = `${"0".repeat(20)}${String.fromCharCode(byte === 127 ? 9 : byte)}0`;
    expect((await seenBy(client, { byte: value })).byte).toBe(value);
  }
  const names = `accept-charset accept-language accept-ranges accept access-control-allow-origin age allow authorization
    cache-control content-disposition content-encoding content-language content-location content-range content-type
    cookie date etag expect expires from if-match if-modified-since if-none-match if-range if-unmodified-since
    last-modified link location max-forwards proxy-authenticate proxy-authorization range referer refresh retry-after
    server set-cookie strict-transport-security user-agent vary via www-authenticate`.split(/\s+/);
  const known = { ...Object.fromEntries(names.map((name) => [name, name])), "accept-encoding": "gzip, deflate" };
  expect(await seenBy(client, known)).toMatchObject({ ...known, ...POST, ":scheme": "http" });

  const value = fc.tuple(fc.constantFrom("a", "Zq~", "7"), fc.constantFrom(1, 40, 300, 3000));
  const metadata = fc.dictionary(
    fc.constantFrom("x-a", "x-b", "x-c", "x-d"),
    value.map(([text, times]) => text.repeat(times)),
  );
  await fc.assert(
    fc.asyncProperty(metadata, async (headers) => {
      expect(await seenBy(client, headers)).toMatchObject(headers);
    }),
    { seed: 1, numRuns: 300 },
  );
});

const PEERS = [
  ["the usual settings", {}],
  ["a narrow window and no header table", { settings: { initialWindowSize: 1000, headerTableSize: 0 } }],
  ["a wide window, and padding", { settings: { initialWindowSize: 1e7 }, paddingStrategy: 1 }],
];
const SIZES = [0, 1, 999, 1000, 16_384, 16_385, 65_535, 65_536, 300_000, 300_001];

test.each(PEERS)("calls at once keep their bytes, to a server with %s", async (_, options) => {
  const session = await clientOf(nodeServer(options, nodeEcho));
  const replies = await Promise.all(SIZES.map((size) => call(session, pattern(size, size))));
  expect(replies.map(({ body }, at) => body.equals(pattern(SIZES[at], SIZES[at])))).not.toContain(false);
});

test.each(PEERS)("calls at once keep their bytes, from a client with %s", async (_, options) => {
  const { client } = await served(echo, options);
  const replies = await Promise.all(SIZES.map((size) => buffer(client.request(POST).end(pattern(size, size)))));
  expect(replies.map((body, at) => body.equals(pattern(SIZES[at], SIZES[at])))).not.toContain(false);
});

test("headers larger than a frame go both ways", async () => {
  const large = pattern(40_000).toString().trim();
  const session = await clientOf(
    nodeServer({}, (stream, headers) => stream.respond({ large: headers.large }, { endStream: true })),
  );
  expect((await call(session, pattern(0), { large })).headers.large).toBe(large);
});

test("calls beyond the server's limit wait, and one cancelled while waiting is never sent", async () => {
  const started = [];
  const server = nodeServer({ settings: { maxConcurrentStreams: 1 } }, (stream, { name }) => {
    started.push(name);
    nodeEcho(stream);
  });
  const session = await clientOf(server);
  const first = call(session, pattern(10), { name: "a" });
  session.request({ ...POST, name: "b" }).cancel();
  const replies = await Promise.all([first, ...["c", "d"].map((name) => call(session, pattern(10), { name }))]);
  expect(replies.map(({ body }) => body.length)).toEqual([10, 10, 10]);
  expect(started).toEqual(["a", "c", "d"]);
});

test("a paused stream holds its sender to one window, and stalls no other call", async () => {
  let [slow, received] = [undefined, 0];
  const { client } = await served((stream, headers) => {
    if (!headers.slow) return echo(stream, headers);
    slow = stream;
    stream.pause();
    stream.read((part) => (received += part.length));
  });
  client.request({ ...POST, slow: "1" }).end(pattern(3 * STREAM_WINDOW_BYTES));
  await soon(() => received).toBe(STREAM_WINDOW_BYTES);
  expect(await seenBy(client, { a: "b" })).toMatchObject({ a: "b" });
  expect(received).toBe(STREAM_WINDOW_BYTES);
  slow.resume();
  await soon(() => received).toBe(3 * STREAM_WINDOW_BYTES);
});

test("a connection carries more than its first window", async () => {
  let received = 0;
  const { client } = await served((stream) =>
    stream.read((part, last) => {
      received += part.length;
      if (last) stream.send(OK, true);
    }),
  );
  const body = pattern(SESSION_WINDOW_BYTES / 32);
  for (let count = 0; count < 33; count++) await buffer(client.request(POST).end(body));
  expect(received).toBe(33 * body.length);
});

test("an answer that comes before the request has ended closes the call, on either side", async () => {
  const { client } = await served((stream) => stream.send(OK, true));
  const early = client.request(POST).resume();
  await once(early, "close");
  expect(early.rstCode).toBe(0);

  const session = await clientOf(nodeServer({}, (stream) => stream.respond(OK, { endStream: true })));
  expect(await call(session, pattern(1_000_000))).toMatchObject({ cause: undefined, headers: OK });
});

test("a server that closes answers pings and its running call, and then hangs up", async () => {
  const calls = [];
  const { client, session } = await served((stream) => calls.push(stream));
  const pong = await new Promise((resolve) => client.ping(Buffer.from("12345678"), (...args) => resolve(args[2])));
  expect(`${pong}`).toBe("12345678");
  const running = buffer(client.request(POST).end());
  await soon(() => calls.length).toBe(1);
  session.close();
  const late = once(client.request(POST).end(), "error");
  const gone = once(client, "close");
  expect((await late)[0].message).toContain("REFUSED_STREAM");
  calls[0].send(OK);
  calls[0].send(Buffer.from("done"), true);
  expect(`${await running}`).toBe("done");
  await gone;
  expect(calls).toHaveLength(1);
});

test("when the server goes away, its running call finishes and later ones fail unsent", async () => {
  const calls = [];
  const session = await clientOf(nodeServer({}, (stream) => calls.push(stream)));
  const running = call(session, pattern(5));
  await soon(() => calls.length).toBe(1);
  calls[0].session.close();
  await soon(() => session.closed).toBe(true);
  expect((await call(session, pattern(5))).cause.message).toBe("the server is shutting down");
  nodeEcho(calls[0]);
  expect(await running).toMatchObject({ cause: undefined, body: pattern(5) });
  expect(calls).toHaveLength(1);
});

test("a server of another protocol fails the calls, with the cause", async () => {
  const session = await clientOf(createServer((socket) => socket.resume().end("HTTP/1.1 400 Bad Request\r\n\r\n")));
  expect((await call(session, pattern(5))).cause.message).toContain("a frame has more than");
});

test("the calls of a client that gives up are closed", async () => {
  const causes = [];
  const { client } = await served((stream) => {
    stream.on("close", (cause) => causes.push(cause.message));
    stream.send({ ...OK, "beyond-its-limit": "x".repeat(70_000) });
  });
  client.request(POST).on("error", () => {});
  await soon(() => causes).toEqual(["the peer gave up, with HTTP/2 code 9"]);
});

test("a server that gives up has its reason told", async () => {
  const session = await clientOf(nodeServer({}, (stream) => stream.session.goaway(11, 0, Buffer.from("calm\ndown"))));
  session.request(POST);
  await soon(() => session.closed).toBe(true);
  expect((await call(session, pattern(5))).cause.message).toBe(
    'the peer gave up, with HTTP/2 code 11 and the words "calm\\ndown"',
  );
});

test("many small parts that wait for the peer arrive in order", async () => {
  const parts = Array.from({ length: 200_000 }, (_, index) => Buffer.from(`${index};`));
  const { client } = await served((stream) => {
    stream.send(OK);
    for (const part of parts) stream.send(part, part === parts.at(-1));
  });
  expect((await buffer(client.request(POST).end())).equals(Buffer.concat(parts))).toBe(true);
});

test("a request that ends twice is heard once, and its sender is told why it is dropped", async () => {
  const ends = [];
  const { port } = await served((stream) => stream.read((_, last) => ends.push(last)));
  const socket = connect(port, "127.0.0.1");
  const [headers, end] = ["00000101040000000183", "000000000100000001"];
  socket.write(Buffer.concat([PREFACE, Buffer.from(headers + end + end, "hex")]));
  expect(`${await buffer(socket)}`).toContain("the peer sent more after the end of a call");
  expect(ends).toEqual([true]);
});
