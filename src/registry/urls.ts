import { isIPv4 } from "node:net";
import { UserError } from "../errors/user-error.js";

export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || (isIPv4(hostname) && hostname.startsWith("127."));
}

/** A URL for a message: without its password, and without the query, where signed links keep their secret. */
export function shownUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname.slice(0, 300)}`;
}

/** Refuses a URL whose answer could be read or altered on the way. */
export function checkSecure(url: URL): void {
  if (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url))) return;
  throw new UserError(`${shownUrl(url)} is refused: providers are fetched over https, or plain http on loopback only.`);
}

/** Resolves a link found in the answer from `base`. */
export function linkFrom(base: URL, link: string): URL {
  if (!URL.canParse(link, base.href)) throw new UserError(`${shownUrl(base)} answered with a link that is not a URL.`);
  const url = new URL(link, base);
  checkSecure(url);
  return url;
}

/** The same URL, such that relative links lead below it. */
export function asFolder(url: URL): URL {
  return url.pathname.endsWith("/") ? url : new URL(`./${url.pathname.split("/").at(-1)}/`, url);
}
