// Drives a plugin's launcher call by call, as an engine would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import {
  CheckRequestSchema,
  ConfigureRequestSchema,
  ConfigureResponseSchema,
  DeleteRequestSchema,
  DiffRequestSchema,
  ReadRequestSchema,
} from "../../src/gen/pulumi_pb.js";
import { toStruct } from "../../src/pulumi/protocol/struct.js";
import { decode, encode } from "../../src/rpc/codec.js";
import { callHeaders, dial, exchange } from "../../src/rpc/http2-call.js";
import { folderWith, spandrel } from "../support/cli.js";
import { TEST_ENV } from "../support/tools.js";
import { installDepot, SERVER } from "./depot.js";

const REQUESTS = {
  Check: CheckRequestSchema,
  Configure: ConfigureRequestSchema,
  Delete: DeleteRequestSchema,
  Diff: DiffRequestSchema,
  Read: ReadRequestSchema,
};

const toProperty = (value) => {
  if (Array.isArray(value)) return value.map(toProperty);
  if (typeof value !== "object" || value === null) return value;
  return new Map(Object.entries(value).map(([key, item]) => [key, toProperty(item)]));
};

export const struct = (object) => toStruct(toProperty(object));
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
export const secret = (value) => ({ "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", value });
export const urnOf = (name) => `urn:pulumi:test::story::parent:index:Group$${SERVER}::${name}`;
export const PROJECT = "name: story\nruntime: nodejs\n";

export async function launchPlugin(launcher, cwd, env) {
  const child = spawn(launcher, ["--logtostderr", "127.0.0.1:1"], { cwd, env: { ...TEST_ENV, ...env } });
  const [line] = await once(child.stdout, "data");
  const session = dial({ host: "127.0.0.1", port: Number.parseInt(String(line), 10) });
  onTestFinished(() => void [session.destroy(), child.kill("SIGKILL")]);
  const headers = (method) => callHeaders(`/pulumirpc.ResourceProvider/${method}`);
  const raw = async (method, bytes = Buffer.alloc(0)) => (await exchange(session, headers(method), bytes)).message;
  const call = (method, request) => raw(method, encode(REQUESTS[method], request));
  return {
    child,
    raw,
    call,
    stream: (method) => session.request(headers(method)),
    configure: async (args = {}) => decode(ConfigureResponseSchema, await call("Configure", { args: struct(args) })),
  };
}

export function projectWith({ versions = ["1.0.0"], files = {}, env = {} } = {}) {
  const dir = folderWith({ "Pulumi.yaml": PROJECT, ...files });
  const log = join(dir, "fixture.log");
  mkdirSync(join(dir, "objects"));
  for (const version of versions) installDepot(dir, version);
  const settings = { PULUMI_HOME: join(dir, "home"), FIXTURE_DIR: join(dir, "objects"), FIXTURE_LOG: log, ...env };

  const launch = (subject = "depot", extra = {}) =>
    launchPlugin(join(dir, ".spandrel/wrappers", subject, "pulumi-resource-depot"), dir, { ...settings, ...extra });

  return {
    dir,
    env: settings,
    launch,
    spandrel: (args, extra = {}) => spandrel(dir, args.split(" "), { ...settings, ...extra }),
    read: (path) => readFileSync(join(dir, path), "utf8"),
    calls: () =>
      existsSync(log)
        ? readFileSync(log, "utf8")
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line))
        : [],
  };
}
