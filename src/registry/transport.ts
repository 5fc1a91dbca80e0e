import { createSecureContext, type SecureContext } from "node:tls";
import type { Dispatcher } from "undici";
import { codeOf, messageOf, UserError } from "../errors/user-error.js";
import { trustedAuthorities } from "./authorities.js";
import { proxyFor } from "./proxy.js";
import { Transient } from "./retry.js";
import { shownUrl } from "./urls.js";

export interface HttpResponse {
  readonly url: URL;
  readonly status: number;
  header(name: string): string | undefined;
  /** Read it or call `discard`. */
  readonly body: AsyncIterable<Buffer>;
  discard(): void;
}

const DEFAULT_SILENCE_S = 30;
/** For each of a host's addresses but the last. After its default of 250 ms, Node abandons one that is only slow. */
const ADDRESS_TIMEOUT_MS = 5000;

/** How long a server may say nothing. Terraform's own setting applies. */
function silenceMs(): number {
  const seconds = Number(process.env.TF_REGISTRY_CLIENT_TIMEOUT);
  return Math.ceil(1000 * (seconds > 0 ? Math.min(seconds, 3600) : DEFAULT_SILENCE_S));
}

function classified(error: unknown, url: URL, proxy: URL | undefined): Error {
  const code = codeOf(error) ?? "";
  const route = proxy === undefined ? "" : ` (through the proxy ${proxy.host})`;
  const reason = `${messageOf(error).trim() || code}${route}`;
  if (/CERT|UNABLE_TO_VERIFY|UND_ERR_PRX_TLS/.test(code)) {
    return new UserError(
      `the certificate of ${url.host} is not trusted: ${reason}.\n` +
        "  If a private authority issued it, add that authority to the system's store, or name its PEM file in SSL_CERT_FILE or NODE_EXTRA_CA_CERTS.",
    );
  }
  if (code.startsWith("ERR_SSL")) return new UserError(`${url.host} does not speak https: ${code}${route}.`);
  if (/\(40[137]\)|Proxy Authentication/.test(reason) && proxy !== undefined) {
    return new UserError(
      `the proxy ${proxy.host} refuses the way to ${shownUrl(url)}. If it needs a password, put USER:PASSWORD@ in its URL.`,
    );
  }
  return new Transient(/timeout/i.test(code + reason) ? `${url.host} timed out${route}` : reason);
}

/** Single GET requests, direct or through the user's proxy. */
export class Transport {
  readonly #routes = new Map<string, Dispatcher>();
  #trust: SecureContext | undefined;

  async #route(url: URL, proxy: URL | undefined): Promise<Dispatcher> {
    // In the bundle, a CommonJS library that is loaded late has only a default export.
    const { Agent, ProxyAgent } = (await import("undici")).default;
    const key = `${url.protocol} ${proxy?.href}`;
    const known = this.#routes.get(key);
    if (known !== undefined) return known;
    if (url.protocol === "https:" || proxy?.protocol === "https:")
      this.#trust ??= createSecureContext({ ca: trustedAuthorities(process.env) });
    const tls = {
      timeout: silenceMs(),
      autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS,
      ...(this.#trust && { secureContext: this.#trust }),
    };
    const route =
      proxy === undefined
        ? new Agent({ connect: tls })
        : new ProxyAgent({ uri: proxy.href, requestTls: tls, proxyTls: tls, proxyTunnel: false });
    this.#routes.set(key, route);
    return route;
  }

  /** Network faults, also those met in the body, come as `Transient` or `UserError`. */
  async get(url: URL, authorization: string | undefined, signal: AbortSignal): Promise<HttpResponse> {
    const proxy = proxyFor(url, process.env);
    const route = await this.#route(url, proxy);
    try {
      const { statusCode, headers, body } = await route.request({
        method: "GET",
        origin: url.origin,
        path: url.pathname + url.search,
        headers: { "user-agent": "spandrel", ...(authorization && { authorization }) },
        headersTimeout: silenceMs(),
        bodyTimeout: silenceMs(),
        signal,
      });
      // A fault before the first read would be uncaught; the reader still gets it.
      body.on("error", () => {});
      async function* chunks(): AsyncGenerator<Buffer> {
        try {
          yield* body;
        } catch (error) {
          throw classified(error, url, proxy);
        }
      }
      const header = (name: string): string | undefined => [headers[name]].flat()[0];
      return { url, status: statusCode, header, body: chunks(), discard: () => void body.destroy() };
    } catch (error) {
      throw classified(error, url, proxy);
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#routes.values()].map((route) => route.destroy()));
  }
}
