// The process that an engine starts in the place of a provider. It starts the real one, and stands between them.

import { type ChildProcessByStdio, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { UserError } from "../../errors/user-error.js";
import { writeEvent } from "../../gate/journal.js";
import { type Handshake, parseHandshake } from "../../plugin/handshake.js";
import { methodPath } from "../../plugin/methods.js";
import { quietSdk } from "../../plugin/sdk-log.js";
import { socketParent } from "../../plugin/supervised.js";
import { inheritingHangUp } from "../../process/hang-up.js";
import { statusOf } from "../../process/run.js";
import { dial } from "../../rpc/http2-call.js";
import { type Interceptor, startProxy } from "../../rpc/proxy.js";
import {
  CERTIFICATES_VARIABLE,
  type Proxied,
  type Proxying,
  readSession,
  SESSION_VARIABLE,
  withoutSession,
} from "../exec/session.js";
import type { Interceptors, Target } from "./interceptors.js";

type Child = ChildProcessByStdio<null, Readable, null>;

/** Less than the two seconds after which the engine kills this process, which would leave the provider running. */
const SHUTDOWN_GRACE_MS = 1500;
const ENGINE_POLL_MS = 500;

async function findTarget(
  proxying: Proxying,
  source: string,
  startDir: string,
): Promise<Proxied & Pick<Target, "rules">> {
  const { checkedFor, providers, rules } = proxying;
  const provider = providers.find((each) => each.source === source);
  if (provider && checkedFor?.dir === process.cwd() && checkedFor.dataDir === process.env.TF_DATA_DIR)
    return { ...provider, rules };
  return (await import("./recheck.js")).recheck(proxying, source, startDir);
}

/** The provider keeps the engine's terminal and stderr, for prompts and for the report of a panic. */
function startProvider(binary: string, env: NodeJS.ProcessEnv, sockets: string): Child {
  const child = spawn(...inheritingHangUp(binary, [], env), {
    // Only this user can reach the socket's folder, so this side needs no TLS.
    env: { ...env, ...quietSdk(env), PLUGIN_CLIENT_CERT: undefined, PLUGIN_UNIX_SOCKET_DIR: sockets },
    stdio: ["inherit", "pipe", "inherit"],
  });
  child.on("exit", (code, signal) => process.exit(statusOf(code, signal)));
  process.on("exit", () => child.kill("SIGKILL"));
  // On Ctrl-C the engine asks the provider to stop, and waits for what its calls leave behind.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
  const engine = process.ppid;
  setInterval(() => process.ppid === engine || process.exit(1), ENGINE_POLL_MS);
  return child;
}

function handshakeOf(child: Child): Promise<Handshake> {
  return new Promise<string>((resolve, reject) => {
    let text = "";
    const onData = (chunk: Buffer): void => {
      text += chunk;
      if (!text.includes("\n") && text.length < 65_536) return;
      child.stdout.off("data", onData).resume();
      resolve(text.split("\n")[0] ?? "");
    };
    child.on("error", (error) => reject(new UserError(error.message))).stdout.on("data", onData);
  }).then(parseHandshake);
}

/** Protobuf is loaded by the first call that needs it: most of an engine's providers never plan. */
function interceptorsFor({ protocol }: Handshake, target: Target): Map<string, Interceptor> {
  let loading: Promise<Interceptors> | undefined;
  const lazily =
    (name: "plan" | "apply"): Interceptor =>
    async (request, forward) => {
      loading ??= import("./interceptors.js").then(({ ruleInterceptors }) => ruleInterceptors(target));
      return (await loading)[name](request, forward);
    };
  const shutdown: Interceptor = (request, forward) => {
    setTimeout(() => process.exit(0), SHUTDOWN_GRACE_MS);
    return forward(request);
  };
  return new Map([
    [methodPath(protocol, "PlanResourceChange"), lazily("plan")],
    [methodPath(protocol, "ApplyResourceChange"), lazily("apply")],
    ["/plugin.GRPCController/Shutdown", shutdown],
  ]);
}

/** Resolves with the line that tells the engine where to connect. The process ends when the provider does. */
export async function serve(folder: string, source: string): Promise<string> {
  const session = readSession(folder);
  const { proxying } = session;
  if (!proxying) throw new UserError("this program is started by the engine, under `spandrel exec`.");
  const found = await findTarget(proxying, source, session.startDir);
  const { [CERTIFICATES_VARIABLE]: certificates, ...rest } = withoutSession(process.env, folder, session);
  const env = { ...rest, NODE_EXTRA_CA_CERTS: certificates || undefined };
  const target = { ...found, purpose: proxying.purpose, mode: proxying.mode, folder, env };
  writeEvent(folder, { kind: "started", source });

  const sockets = mkdtempSync(join(socketParent(), "spandrel-"));
  process.on("exit", () => rmSync(sockets, { recursive: true, force: true }));
  // A provider that runs a command, as `external` does, must find Spandrel in each engine's place too.
  const shimmed = { ...env, PATH: process.env.PATH, [SESSION_VARIABLE]: folder };
  const handshake = await handshakeOf(startProvider(target.binary, shimmed, sockets));
  if (handshake.network !== "unix") throw new UserError(`${target.binary} does not listen on a Unix socket.`);

  const { certificatePem: cert, keyPem: key } = proxying.identity;
  const ca = process.env.PLUGIN_CLIENT_CERT;
  const path = join(sockets, "proxy");
  await startProxy({
    listen: { path },
    tls: ca ? { cert, key, ca } : undefined,
    upstream: dial({ path: handshake.address }),
    interceptors: interceptorsFor(handshake, target),
  });
  return `1|${handshake.protocol}|unix|${path}|grpc|${ca ? cert.replaceAll(/-----[^-]+-----|[\s=]/g, "") : ""}`;
}
