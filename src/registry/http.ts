import { open } from "node:fs/promises";
import { unescape as percentDecoded } from "node:querystring";
import { buffer } from "node:stream/consumers";
import type { ZodType } from "zod";
import { UserError } from "../errors/user-error.js";
import { formatLimit } from "../text/numbers.js";
import { type ConfigFile, readCliConfig } from "./cli-config.js";
import { type Credential, credentialFor, tokenVariable } from "./credentials.js";
import { LIMITS } from "./limits.js";
import type { Report } from "./progress.js";
import { retrying, Transient } from "./retry.js";
import { type HttpResponse, Transport } from "./transport.js";
import { checkSecure, linkFrom, shownUrl } from "./urls.js";

/** Bounds on one attempt, against a server that trickles. */
const DOCUMENT_MS = 120_000;
const DOWNLOAD_MS = 2 * 3_600_000;

const REDIRECTS = [301, 302, 303, 307, 308];

function basicAuthorization({ username, password }: URL): string | undefined {
  if (username === "" && password === "") return undefined;
  return `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64")}`;
}

function failureOf({ url, status, header }: HttpResponse, sent: Credential | undefined): Error {
  if (status === 408 || status === 429 || (status >= 500 && status !== 501)) {
    return new Transient(`${url.host} answered ${status}`, 1000 * (Number(header("retry-after")) || 0));
  }
  const refused = sent !== undefined && (status === 401 || status === 403);
  return new UserError(
    `${shownUrl(url)} answered ${status}.${refused ? ` It refuses the token from ${sent.from}.` : ""}`,
  );
}

function statedSize(reply: HttpResponse): number | undefined {
  const size = Number(reply.header("content-length"));
  return Number.isSafeInteger(size) ? size : undefined;
}

async function* bodyWithin(reply: HttpResponse, limit: number): AsyncGenerator<Buffer> {
  const tooLarge = new UserError(`${shownUrl(reply.url)} is larger than the limit of ${formatLimit(limit)}.`);
  if ((statedSize(reply) ?? 0) > limit) throw tooLarge;
  let received = 0;
  for await (const chunk of reply.body) {
    received += chunk.length;
    if (received > limit) throw tooLarge;
    yield chunk;
  }
}

/** Fetches from registries and mirrors: redirects, retries, size limits, and who gets a token. */
export class Http {
  readonly #transport = new Transport();
  readonly #credentials = new Map<string, Credential | undefined>();
  readonly #report: Report;
  #cliConfig: Promise<ConfigFile[]> | undefined;

  constructor(report: Report) {
    this.#report = report;
  }

  cliConfig(): Promise<readonly ConfigFile[]> {
    this.#cliConfig ??= readCliConfig(this.#report);
    return this.#cliConfig;
  }

  /** From now on, the token of one host also goes to another, which the user's own configuration puts in its place. */
  async shareToken(owner: string, host: string): Promise<void> {
    const credential = await this.#credential(owner);
    if (credential) this.#credentials.set(host, credential);
  }

  async #credential(host: string): Promise<Credential | undefined> {
    if (this.#credentials.has(host)) return this.#credentials.get(host);
    const found = await credentialFor(host, await this.cliConfig(), this.#report);
    const credential = found && { ...found, token: found.token.trim() };
    if (credential !== undefined && !/^[ -~]+$/.test(credential.token)) {
      throw new UserError(`the token from ${credential.from} has a character that HTTP cannot carry.`);
    }
    this.#credentials.set(host, credential);
    return credential;
  }

  /** Follows redirects. Once one leaves the first origin, the token stays behind for good. */
  async #follow(start: URL, credential: Credential | undefined, timeoutMs: number): Promise<HttpResponse> {
    checkSecure(start);
    const signal = AbortSignal.timeout(timeoutMs);
    let bearer = credential && `Bearer ${credential.token}`;
    let url = start;
    for (let hops = 0; hops <= LIMITS.redirects; hops++) {
      const reply = await this.#transport.get(url, basicAuthorization(url) ?? bearer, signal);
      if (reply.status === 200) return reply;
      reply.discard();
      const location = reply.header("location");
      if (!REDIRECTS.includes(reply.status) || location === undefined) return reply;
      url = linkFrom(url, location);
      if (url.origin !== start.origin) bearer = undefined;
    }
    throw new UserError(`${shownUrl(start)} redirects more than ${LIMITS.redirects} times.`);
  }

  /** Metadata, asked for with its own host's token. Nothing on a 404. The URL is the one after redirects. */
  async json<Body>(url: URL, shape: ZodType<Body>): Promise<{ url: URL; body: Body } | undefined> {
    const credential = await this.#credential(url.host);
    return retrying(shownUrl(url), this.#report, async () => {
      const reply = await this.#follow(url, credential, DOCUMENT_MS);
      if (reply.status === 404) return undefined;
      const sent = reply.url.origin === url.origin ? credential : undefined;
      if (sent === undefined && (reply.status === 401 || reply.status === 403)) {
        const advice =
          reply.url.origin === url.origin
            ? `If it needs a token, set ${tokenVariable(url.host)}, or run \`tofu login ${url.host}\`.`
            : `The request was redirected there from ${url.host}, and a token never follows to another host.`;
        throw new UserError(`${shownUrl(reply.url)} answered ${reply.status}. ${advice}`);
      }
      if (reply.status !== 200) throw failureOf(reply, sent);
      const text = (await buffer(bodyWithin(reply, LIMITS.documentBytes))).toString();
      return { url: reply.url, body: parsed(text, shape, reply.url) };
    });
  }

  /** A small file, fetched without a token. */
  bytes(url: URL): Promise<Buffer> {
    return retrying(shownUrl(url), this.#report, async () => {
      const reply = await this.#follow(url, undefined, DOCUMENT_MS);
      if (reply.status !== 200) throw failureOf(reply, undefined);
      return buffer(bodyWithin(reply, LIMITS.documentBytes));
    });
  }

  /** An archive, fetched without a token. */
  download(url: URL, path: string, label: string): Promise<void> {
    return retrying(label, this.#report, async () => {
      const reply = await this.#follow(url, undefined, DOWNLOAD_MS);
      if (reply.status !== 200) throw failureOf(reply, undefined);
      const total = statedSize(reply);
      const file = await open(path, "w");
      let received = 0;
      let outcome: "done" | "failed" = "failed";
      this.#report({ kind: "download-start", label, total });
      try {
        for await (const chunk of bodyWithin(reply, LIMITS.archiveBytes)) {
          await file.appendFile(chunk);
          received += chunk.length;
          this.#report({ kind: "download-bytes", label, received, total });
        }
        outcome = "done";
      } finally {
        this.#report({ kind: "download-end", label, received, outcome });
        await file.close();
      }
    });
  }

  /** Takes the tokens in use out of a message, since a server can echo them into a link or a warning. */
  redact(text: string): string {
    const tokens = [...this.#credentials.values()].flatMap((credential) => credential?.token ?? []);
    return tokens.reduce((rest, token) => rest.replaceAll(token, "[token]"), text);
  }

  close(): Promise<void> {
    return this.#transport.close();
  }
}

function parsed<Body>(text: string, shape: ZodType<Body>, url: URL): Body {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new UserError(
      `${shownUrl(url)} did not answer with JSON. Check the address; a proxy may also be in the way.`,
    );
  }
  const result = shape.safeParse(json);
  if (result.success) return result.data;
  const field = JSON.stringify(result.error.issues[0]?.path.join(".").slice(0, 200) || "the document");
  throw new UserError(`${shownUrl(url)} does not follow the protocol: ${field} is missing or malformed.`);
}
