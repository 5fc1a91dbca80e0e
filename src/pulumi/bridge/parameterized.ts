// One plugin for every provider: the engine first says which one it is to be.
import { createHash } from "node:crypto";
import { UserError } from "../../errors/user-error.js";
import * as pb from "../../gen/pulumi_pb.js";
import { checkName } from "../../project/files/config.js";
import { openPulumiProject, type Project } from "../../project/files/project.js";
import { BASE_PLUGIN } from "../../project/install/base-plugin.js";
import { loadInstalled } from "../../project/install/installed.js";
import type { Report } from "../../registry/progress.js";
import { decode, encode } from "../../rpc/codec.js";
import { EngineLog } from "../protocol/engine-log.js";
import { Redactor } from "../protocol/redactor.js";
import { addHandlers, type Backend, providerServer, type Server } from "../protocol/serve.js";
import { providerService } from "./service.js";
import { Session } from "./session.js";

/** SDKs and stacks store the parameter. It names no provider: spandrel.yaml and the lock decide that. */
const FORMAT = 1;

/** The engine caches schemas by name, version and parameter, and two projects may differ in `only` or in kept names. */
function parameterFor(schema: object): string {
  const digest = createHash("sha256").update(JSON.stringify(schema)).digest("hex").slice(0, 16);
  return Buffer.from(JSON.stringify({ format: FORMAT, schema: digest })).toString("base64");
}

const NO_PARAMETERS =
  "the spandrel plugin needs a provider as its parameter, as in `pulumi package add spandrel hashicorp/random`.";

function checkFormat(name: string, value: Uint8Array): void {
  const format = Number(/^\{"format":(\d+)[,}]/.exec(Buffer.from(value).toString())?.[1]);
  if (format === FORMAT) return;
  throw new UserError(
    format > FORMAT
      ? `the package ${name} has format ${format}, from a newer Spandrel; this one reads format ${FORMAT}. Update Spandrel.`
      : `the parameter of the package ${name} was not written by Spandrel. Run \`pulumi install\`.`,
  );
}

/** A current engine holds back what a plugin writes to stderr, so progress goes through its log. */
const reportTo =
  (log: EngineLog): Report =>
  (event) => {
    if (event.kind === "download-start") log.info(`Downloading ${event.label}`);
    if (event.kind === "note") log.info(event.message);
    if (event.kind === "warning") log.warn(event.message);
  };

async function nameFrom({ parameters }: pb.ParameterizeRequest, project: Project, log: EngineLog): Promise<string> {
  if (parameters.case === "value") {
    checkName(parameters.value.name);
    checkFormat(parameters.value.name, parameters.value.value);
    return parameters.value.name;
  }
  const { addPackage } = await import("../../project/install/add-package.js");
  return addPackage(project.dir, parameters.value?.args ?? [], reportTo(log)).finally(() => log.flush());
}

async function schemaOf({ runtime }: Project, session: Session): Promise<Buffer> {
  const { packageSchema } = await import("../../sdk/package-schema.js");
  // A Node.js program calls provider functions the same way whoever wrote its SDK.
  const schema = packageSchema((await session.started).pkg, runtime === "nodejs" ? "positional" : "named");
  const parameterization = { baseProvider: BASE_PLUGIN, parameter: parameterFor(schema) };
  return encode(pb.GetSchemaResponseSchema, { schema: JSON.stringify({ ...schema, parameterization }) });
}

/** The engine starts a plugin in the program's folder, from which the project is found. */
export function parameterizedPlugin(
  cwd: string,
  engineAddress: string | undefined,
): { server: Server; backend: Backend } {
  let bound: Session | undefined;

  const server = providerServer({
    GetPluginInfo: async () => encode(pb.PluginInfoSchema, { version: BASE_PLUGIN.version }),
    Cancel: async () => Buffer.alloc(0),
    ...Object.fromEntries(
      ["GetSchema", "CheckConfig", "Configure"].map((name) => [
        name,
        () => Promise.reject(new UserError(NO_PARAMETERS)),
      ]),
    ),
    Parameterize: async (bytes) => {
      const request = decode(pb.ParameterizeRequestSchema, bytes);
      if (bound) throw new UserError("the spandrel plugin has been given its parameters already.");
      const project = openPulumiProject(cwd);
      const name = await nameFrom(request, project, new EngineLog(engineAddress, new Redactor()));
      const installed = loadInstalled(project.dir, name);
      const { version } = await installed;
      const session = new Session(project.dir, installed, engineAddress);
      bound = session;
      const { GetPluginInfo: _, ...service } = providerService(session);
      addHandlers(server, { ...service, GetSchema: () => schemaOf(project, session) });
      // A stack may ask for an earlier version. The locked one serves it, as it serves the resources of that time.
      const asked = request.parameters.case === "value" ? request.parameters.value.version : "";
      return encode(pb.ParameterizeResponseSchema, { name, version: asked || version });
    },
  });
  const backend = { cancel: async () => bound?.cancel(), close: async () => bound?.close() };
  return { server, backend };
}
