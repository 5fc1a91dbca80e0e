// A plugin that is source code with a PulumiPlugin.yaml is run by the language host, which knows its tool chain.
import { join } from "node:path";
import { PassThrough } from "node:stream";
import * as z from "zod/mini";
import { describeFailure, UserError } from "../../errors/user-error.js";
import { StructSchema } from "../../gen/pulumi_pb.js";
import { HandshakeSchema, PluginOutputSchema, RunPluginSchema } from "../../gen/wrap_pb.js";
import { findLanguageHost } from "../../project/wrap/search.js";
import type { PropertyValue } from "../../projection/property-value.js";
import { subscribe } from "../../rpc/client.js";
import { decode, encode } from "../../rpc/codec.js";
import type { ClientSession } from "../../rpc/http2-call.js";
import { callHeaders, dial, exchange, STATUS, StatusError } from "../../rpc/http2-call.js";
import { readYaml } from "../../yaml/read.js";
import { toStruct } from "../protocol/struct.js";
import { type Program, readPort, runExecutable } from "./program.js";

const SERVICE = "/pulumirpc.LanguageRuntime/";

const runtimeName = z.string().check(z.regex(/^[\w.-]+$/, "must be the name of a language."));
const options = z.nullish(z.record(z.string(), z.union([z.string(), z.boolean(), z.null(), z.array(z.string())])));
const manifest = z.looseObject({ runtime: z.union([runtimeName, z.looseObject({ name: runtimeName, options })]) });

/** Passes on what the plugin writes, and resolves with its exit status. */
async function runPlugin(host: ClientSession, request: Buffer, stdout: PassThrough): Promise<number> {
  let status = 0;
  try {
    await subscribe(host, `${SERVICE}RunPlugin`, request, (message) => {
      const { output } = decode(PluginOutputSchema, message);
      if (output.case === "exitCode") status = output.value;
      else if (output.case) (output.case === "stdout" ? stdout : process.stderr).write(output.value);
    });
    return status;
  } catch (error) {
    // The connection is lost whenever the host is stopped.
    if (!host.closed) process.stderr.write(`${describeFailure(error)}\n`);
    return status || 1;
  }
}

export async function runFromSource(folder: string, name: string, args: readonly string[]): Promise<Program> {
  const { runtime } = readYaml(join(folder, "PulumiPlugin.yaml"), manifest)?.data ?? {};
  if (runtime === undefined)
    throw new UserError(`${folder} has neither pulumi-resource-${name} nor PulumiPlugin.yaml.`);
  const language = typeof runtime === "string" ? { name: runtime, options: {} } : runtime;
  const path = findLanguageHost(language.name);
  if (!path)
    throw new UserError(`the plugin in ${folder} needs pulumi-language-${language.name}, which is not on PATH.`);

  const host = runExecutable(path, args);
  const session = dial({ host: "127.0.0.1", port: await readPort(host, path) });
  const directories = { rootDirectory: folder, programDirectory: folder };
  const greeting = encode(HandshakeSchema, { engineAddress: args.at(-1) ?? "", ...directories });
  await exchange(session, callHeaders(`${SERVICE}Handshake`), greeting).catch((error: unknown) => {
    if (!(error instanceof StatusError && error.code === STATUS.unimplemented)) throw error;
  });

  const settings = toStruct(new Map<string, PropertyValue>(Object.entries(language.options ?? {})));
  const request = encode(RunPluginSchema, {
    pwd: process.cwd(),
    program: folder,
    args: [...args],
    env: Object.entries(process.env).map(([key, value]) => `${key}=${value}`),
    info: { ...directories, entryPoint: ".", options: encode(StructSchema, settings) },
    kind: "resource",
  });
  const stdout = new PassThrough();
  return { stdout, ended: runPlugin(session, request, stdout), stop: host.stop };
}
