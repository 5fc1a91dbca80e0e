// The engine starts one plugin process for each provider instance, and sends a delete to the instance that made the
// object (DeleteStep in pkg/resource/deploy/step.go). What replaces the object may be known only to another process.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { codeOf, describeFailure, UserError } from "../../errors/user-error.js";

export type PeerHandlers = Readonly<Record<string, (request: Buffer) => Promise<Buffer>>>;

/** Each listening process has an empty file here, named `GROUP-ENGINE_PORT-PID-PORT-TOKEN`. Only this user can list them. */
function ownFolder(): string {
  const uid = process.getuid?.();
  const folder = join(tmpdir(), `spandrel-plugins-${uid ?? "user"}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid: owner, mode } = lstatSync(folder);
  if (uid !== undefined && (owner !== uid || (mode & 0o077) !== 0))
    throw new UserError(
      `${folder} must be a folder that only you can read. Remove it, or set TMPDIR to another place.`,
    );
  return folder;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

/** The other plugin processes of one run, of one `group`, over loopback. */
export class Peers {
  readonly #prefix: string | undefined;
  #listening: Promise<void> | undefined;

  /** All plugins of a run are given the same engine address. Without one, there are no peers. */
  constructor(group: string, engineAddress: string | undefined) {
    this.#prefix = engineAddress && `${group}-${engineAddress.split(":").at(-1)}-`;
  }

  /** From now on, the others' calls reach these handlers. Only the first call does anything. */
  listen(handlers: PeerHandlers): Promise<void> {
    this.#listening ??= this.#listen(handlers);
    return this.#listening;
  }

  async #listen(handlers: PeerHandlers): Promise<void> {
    if (!this.#prefix) return;
    const { createServer } = await import("node:http");
    const token = randomBytes(16).toString("hex");
    const server = createServer(async (request, response) => {
      const handler = Object.entries(handlers).find(([name]) => request.url === `/${token}/${name}`)?.[1];
      try {
        if (handler) response.end(await handler(await buffer(request)));
        else response.writeHead(404).end();
      } catch (error) {
        response.writeHead(500).end(describeFailure(error));
      }
    });
    await once(server.listen(0, "127.0.0.1").unref(), "listening");
    const folder = ownFolder();
    // Pulumi before 3.172 kills its plugins, which leaves their files.
    for (const name of readdirSync(folder))
      if (!isRunning(Number(name.split("-")[2]))) rmSync(join(folder, name), { force: true });
    const file = join(folder, `${this.#prefix}${process.pid}-${(server.address() as AddressInfo).port}-${token}`);
    writeFileSync(file, "");
    process.once("exit", () => rmSync(file, { force: true }));
  }

  /** Calls every other process that listens. The failure of any handler becomes a `UserError` with its text. */
  async call(method: string, request: Uint8Array): Promise<Buffer[]> {
    const prefix = this.#prefix;
    if (!prefix) return [];
    const others = readdirSync(ownFolder())
      .filter((name) => name.startsWith(prefix))
      .map((name) => name.slice(prefix.length).split("-"))
      .filter(([pid]) => Number(pid) !== process.pid && isRunning(Number(pid)));
    const http = await import("node:http");
    return Promise.all(
      others.map(async ([, port, token]) => {
        const call = http.request({
          host: "127.0.0.1",
          port,
          path: `/${token}/${method}`,
          method: "POST",
          agent: false,
        });
        const [response] = (await once(call.end(request), "response")) as [IncomingMessage];
        const body = await buffer(response);
        if (response.statusCode !== 200) throw new UserError(body.toString());
        return body;
      }),
    );
  }
}
