// A caller's own `--event-log`, by which the Automation API follows a run. It is a file, or from Pulumi 3.206 on the
// address of a gRPC server (startEventLogger in pkg/backend/display/display.go).
import { once } from "node:events";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http2";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { EngineEventSchema } from "../../gen/wrap_pb.js";
import { tcpAddress } from "../../rpc/client.js";
import { decode, encode } from "../../rpc/codec.js";
import { callHeaders, dial, framed, MessageReader } from "../../rpc/http2-call.js";
import { type Flag, flagValue } from "./command-line.js";

const TCP = "tcp://";

/** One call that takes the events of one run. A caller that has gone away is no failure of the run. */
function openStream(address: string): { write(frames: Buffer): void; end(): Promise<void> } {
  const session = dial(tcpAddress(address.slice(TCP.length)));
  const stream = session.request(callHeaders("/pulumirpc.Events/StreamEvents"), () => {});
  const closed = new Promise<void>((done) => stream.on("error", () => {}).on("close", done));
  stream.resume();
  return {
    write: (frames) => void (stream.writable && stream.write(frames)),
    end() {
      stream.end();
      return closed.then(() => session.destroy());
    },
  };
}

/** Serves the engine, which sends its events to one place only, and passes each to the caller and to a file. */
async function tee(address: string, path: string): Promise<{ target: string; close(): void }> {
  const server = createServer().on("stream", (engine) => {
    const caller = openStream(address);
    const reader = new MessageReader((message) => appendFileSync(path, decode(EngineEventSchema, message).json));
    writeFileSync(path, "");
    engine.on("error", () => {}).on("close", caller.end);
    engine.on("data", (chunk: Buffer) => {
      caller.write(chunk);
      reader.add(chunk);
    });
    engine.on("end", async () => {
      await caller.end();
      if (engine.destroyed) return;
      engine.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
      engine.once("wantTrailers", () => engine.sendTrailers({ "grpc-status": "0" })).end(framed(Buffer.alloc(0)));
    });
  });
  server.on("session", (session) => session.on("error", () => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { target: `${TCP}127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}

export class CallersLog {
  /** Whether the engine has written to it. */
  #isUsed = false;

  private constructor(private readonly target: string) {}

  static in(flags: readonly Flag[], cwd: string): CallersLog | undefined {
    const given = flagValue(flags, "event-log");
    return given ? new CallersLog(given.startsWith(TCP) ? given : resolve(cwd, given)) : undefined;
  }

  /**
   * Runs a step whose events the caller gets as they come. `step` is given the value for `--event-log`. They can then be
   * read at `path`, which is `spare` unless the caller's log is a file itself. There is none for a device or a pipe.
   */
  async follow<T>(spare: string, step: (target: string) => Promise<T>): Promise<{ result: T; path?: string }> {
    const { target } = this;
    this.#isUsed = true;
    if (!target.startsWith(TCP)) {
      const isFile = statSync(target, { throwIfNoEntry: false })?.isFile() !== false;
      return { result: await step(target), ...(isFile && { path: target }) };
    }
    const between = await tee(target, spare);
    return { result: await step(between.target).finally(between.close), path: spare };
  }

  /**
   * Ends the log of a run that Spandrel has stopped. Python's Automation API reads on until it gets a `cancelEvent`.
   * `previewed` are the lines of a preview that the caller has not had. Its summary is left out, as none of it was done.
   */
  async end(message: string | undefined, previewed: readonly string[] = []): Promise<void> {
    if (this.#isUsed && message === undefined) return;
    const lines = this.#isUsed ? [] : previewed;
    const shown = lines.map((line) => JSON.parse(line)).filter((each) => !each.summaryEvent && !each.cancelEvent);
    const error = {
      diagnosticEvent: { prefix: "error: ", message: `${message}\n`, color: "never", severity: "error" },
    };
    const timestamp = Math.floor(Date.now() / 1000);
    const events = [...shown, ...(message === undefined ? [] : [error]), { cancelEvent: {} }];
    const texts = events.map((event, sequence) => `${JSON.stringify({ timestamp, ...event, sequence })}\n`);
    const flag = this.#isUsed ? "a" : "w";
    this.#isUsed = true;
    if (this.target.startsWith(TCP)) {
      const caller = openStream(this.target);
      for (const json of texts) caller.write(framed(encode(EngineEventSchema, { json })));
      return caller.end();
    }
    try {
      // To open a pipe that nobody reads would never end.
      if (statSync(this.target, { throwIfNoEntry: false })?.isFile() !== false)
        writeFileSync(this.target, texts.join(""), { flag });
    } catch {
      // Pulumi, too, passes over a log that it cannot write.
    }
  }
}
