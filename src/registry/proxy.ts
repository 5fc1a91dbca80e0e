import { BlockList, isIP } from "node:net";
import { UserError } from "../errors/user-error.js";
import { isLoopback } from "./urls.js";

function inRange(address: string, range: string): boolean {
  const [network = "", bits = ""] = range.split("/");
  const version = isIP(network);
  if (version === 0 || version !== isIP(address) || !/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128)) {
    return false;
  }
  const family = version === 4 ? "ipv4" : "ipv6";
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

function exempts(entry: string, url: URL): boolean {
  const host = unbracketed(url.hostname);
  if (entry === "*" || entry === host) return true;
  if (entry.includes("/")) return inRange(host, entry);
  const [, name = "", port] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (port !== undefined && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return name !== "" && (host === unbracketed(name) || host.endsWith(`.${name}`));
}

/** The proxy that the usual variables choose for a URL, if any. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const read = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = read(variable);
  const exemptions = read("NO_PROXY")
    .toLowerCase()
    .split(/[\s,]+/);
  if (value === "" || exemptions.some((entry) => exempts(entry, url))) return undefined;

  const text = value.includes("://") ? value : `http://${value}`;
  const proxy = URL.canParse(text) ? new URL(text) : undefined;
  // A proxy on another machine would reach its own loopback, not ours.
  if (isLoopback(url) && !(proxy && isLoopback(proxy))) return undefined;
  if (proxy === undefined || !["http:", "https:"].includes(proxy.protocol)) {
    throw new UserError(`${variable} is not the URL of an HTTP proxy. Write it like http://proxy.example.com:3128.`);
  }
  try {
    decodeURIComponent(`${proxy.username}:${proxy.password}`);
  } catch {
    throw new UserError(`the user name or password in ${variable} has a stray %. Write it as %25.`);
  }
  return proxy;
}
