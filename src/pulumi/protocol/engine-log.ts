import { LogRequestSchema, LogRequest_Severity as Severity } from "../../gen/pulumi_pb.js";
import { tcpAddress, unary } from "../../rpc/client.js";
import { encode } from "../../rpc/codec.js";
import type { ClientSession } from "../../rpc/http2-call.js";
import { dial } from "../../rpc/http2-call.js";
import type { Redactor } from "./redactor.js";

/** Debug lines wait for the end of the call, whose result may teach the redactor a secret that they hold. */
const DEBUG_DELAY_MS = 2000;
const DEBUG_BATCH_LENGTH = 1024 * 1024;
const SEND_TIMEOUT_MS = 5000;

/** Messages for the user, through the engine. A message about a resource is sent once, however often it is planned. */
export class EngineLog {
  #client: ClientSession | undefined;
  readonly #sent = new Set<string>();
  readonly #pending = new Set<Promise<unknown>>();
  #debug = "";
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly address: string | undefined,
    private readonly redactor: Redactor,
  ) {}

  info(message: string, urn = ""): void {
    this.#once(Severity.INFO, message, urn);
  }

  warn(message: string, urn = ""): void {
    this.#once(Severity.WARNING, message, urn);
  }

  debug(line: string): void {
    this.#debug += `${line}\n`;
    this.#timer ??= setTimeout(() => this.#sendDebug(), DEBUG_DELAY_MS).unref();
    if (this.#debug.length > DEBUG_BATCH_LENGTH) this.#sendDebug();
  }

  /** Resolves once the engine has every message so far. It may kill the plugin as soon as a call returns. */
  async flush(): Promise<void> {
    this.#sendDebug();
    await Promise.all(this.#pending);
  }

  #sendDebug(): void {
    clearTimeout(this.#timer);
    if (this.#debug !== "") this.#send(Severity.DEBUG, this.#debug, "");
    [this.#debug, this.#timer] = ["", undefined];
  }

  #once(severity: Severity, message: string, urn: string): void {
    if (this.#sent.size < this.#sent.add(`${urn}\n${message}`).size) this.#send(severity, `${message}\n`, urn);
  }

  #send(severity: Severity, message: string, urn: string): void {
    if (!this.address) return;
    if (!this.#client || this.#client.closed) this.#client = dial(tcpAddress(this.address));
    const request = encode(LogRequestSchema, { severity, message: this.redactor.redact(message), urn });
    // A message that cannot be delivered must not fail an operation that has already changed something.
    const sending = unary(this.#client, "/pulumirpc.Engine/Log", request, SEND_TIMEOUT_MS)
      .catch(() => {})
      .finally(() => this.#pending.delete(sending));
    this.#pending.add(sending);
  }
}
