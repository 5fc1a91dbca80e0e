// Runs the Pulumi CLI on a program that lives in this process, as the Automation API does. That API starts the
// CLI three more times after each update, each of which derives the passphrase's key again; this starts it once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { NODE_SDK, toolPath } from "./tools/locations.mjs";

const require = createRequire(join(NODE_SDK, "index.js"));
const grpc = require("@grpc/grpc-js");
const { isGrpcError } = require("./errors");
const { LanguageServer, maxRPCMessageSize } = require("./automation/server");
const { LanguageRuntimeService } = require("./proto/language_grpc_pb");
const { getEngine, getMonitor } = require("./runtime/settings");

/** After a failed run the SDK still logs for a moment, and complains if its client is closed. */
const LINGER_MS = 3000;

// When a step fails, the SDK leaves the outputs that waited for it rejected. The CLI's status tells of that failure.
process.on("unhandledRejection", (error) => {
  if (!isGrpcError(error) && !error?.promise) console.error("unhandled rejection:", error);
});

export async function serveProgram(program) {
  const server = new grpc.Server({ "grpc.max_receive_message_length": maxRPCMessageSize });
  // The SDK leaves its clients open. They would go on failing to connect, and a later run that gets the same port
  // would share that failure, which the SDK takes for a program with no resources.
  const clients = [];
  const tracked = () => {
    clients.push(getMonitor(), getEngine());
    return program();
  };
  const close = () => {
    server.forceShutdown();
    for (const client of clients) setTimeout(() => client?.close(), LINGER_MS).unref();
  };
  server.addService(LanguageRuntimeService, new LanguageServer(tracked));
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  return { args: [`--client=127.0.0.1:${port}`, "--exec-kind=auto.inline"], close };
}

function readEvents(path) {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
  // The last piece is empty, or was cut short by a kill.
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}

const WITH_EVENTS = new Set(["up", "preview", "refresh", "destroy", "import"]);

/**
 * Runs `pulumi ARGS` to its end. `onStart` receives the child process.
 * Resolves with `{ status, stdout, text, events }`, where `text` is all that it printed.
 */
export async function runPulumi(args, { cwd, env, program, onStart, binary = toolPath("pulumi") }) {
  const folder = mkdtempSync(join(tmpdir(), "pulumi-events-"));
  const log = join(folder, "events.jsonl");
  const host = program && (await serveProgram(program));
  try {
    const logging = WITH_EVENTS.has(args[0]) ? [`--event-log=${log}`] : [];
    const all = [...args, ...logging, ...(host?.args ?? []), "--non-interactive", "--color=never"];
    const child = spawn(binary, all, {
      cwd,
      env: { ...env, PULUMI_DEBUG_COMMANDS: "true" },
      stdio: ["ignore", "pipe", "pipe"],
    });
    let [stdout, text] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      stdout += chunk;
      text += chunk;
    });
    child.stderr.setEncoding("utf8").on("data", (chunk) => {
      text += chunk;
    });
    onStart?.(child);
    const [status] = await once(child, "close");
    return { status, stdout, text, events: readEvents(log) };
  } finally {
    host?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
