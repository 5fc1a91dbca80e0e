// A real PostgreSQL on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { scratchDir, toolPath } from "./tools.js";

const NOBODY = 65534;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function untilReady(server): Promise<void> {
  let printed = "";
  return new Promise((resolve, reject) => {
    server.stderr.setEncoding("utf8").on("data", (chunk) => {
      printed = (printed + chunk).slice(-4000);
      if (printed.includes("ready to accept connections")) resolve();
    });
    server.on("error", reject).on("exit", () => reject(new Error(`PostgreSQL did not start:\n${printed}`)));
  });
}

/** Starts an empty server that lasts until the calling test ends. Its superuser `postgres` needs no password. */
export async function startPostgres() {
  const folder = scratchDir();
  const data = join(folder, "data");
  // PostgreSQL will not run as root, so root runs it as nobody, who must be able to reach the tools and this folder.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  chmodSync(folder, 0o777);
  const options = { ...user, cwd: folder, env: { LC_ALL: "C" } };
  execFileSync(toolPath("initdb"), ["-D", data, "-U", "postgres", "-A", "trust", "--no-sync"], options);

  const port = await freePort();
  const args = ["-D", data, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const server = spawn(toolPath("postgres"), args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(server, "close");
  onTestFinished(async () => {
    server.kill("SIGQUIT");
    await closed;
  });
  await untilReady(server);
  const client = ["-X", "-h", "127.0.0.1", "-p", String(port), "-U", "postgres", "-At", "-c"];
  return {
    port,
    /** The rows that a statement gives, with `|` between columns. */
    sql: (statement) =>
      execFileSync(toolPath("psql"), [...client, statement], { encoding: "utf8" })
        .split("\n")
        .filter(Boolean),
  };
}
