// Pulumi's own any-provider bridge, on a local provider binary so that it asks no registry.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { providerBinary } from "../scripts/tools/locations.mjs";
import { folderWith } from "./folder.mjs";
import { ENV } from "./measure.mjs";
import { stackWith } from "./stack.mjs";

const PLUGIN = "terraform-provider";
const VERSION = "0.0.0-dev";

/** The bridge takes a provider's name from its file. */
function parameterFor(name, version) {
  const path = join(folderWith(), `terraform-provider-${name}`);
  symlinkSync(providerBinary(name, version), path);
  return JSON.stringify({ local: { path } });
}

/** The program has `ref`, which an SDK would pass with each resource. It loads no SDK, which favours the bridge. */
export async function peerStack(peer, [name, version], { program, ...rest }) {
  const stack = await stackWith({
    ...rest,
    program: `const { Parameterization, RegisterPackageRequest } = require("@pulumi/pulumi/proto/resource_pb");
const value = Buffer.from(${JSON.stringify(parameterFor(name, version))});
const parameterization = new Parameterization().setName("${name}").setVersion("0.0.0").setValue(value);
const request = new RegisterPackageRequest().setName("${PLUGIN}").setVersion("${VERSION}").setParameterization(parameterization);
const ref = new Promise((resolve, reject) =>
  pulumi.runtime.getMonitor().registerPackage(request, (error, response) => (error ? reject(error) : resolve(response.getRef()))));
${program}`,
  });
  const folder = join(stack.dir, "home", "plugins", `resource-${PLUGIN}-v${VERSION}`);
  mkdirSync(folder, { recursive: true });
  symlinkSync(peer, join(folder, `pulumi-resource-${PLUGIN}`));
  return stack;
}

/** The bridge's own share of `pulumi package add`: it starts the provider and makes the package's schema. */
export async function peerSchema(peer, [name, version], token) {
  const require = createRequire(import.meta.url);
  const grpc = require("@grpc/grpc-js");
  const { EngineService } = require("@pulumi/pulumi/proto/engine_grpc_pb");
  const { ResourceProviderClient } = require("@pulumi/pulumi/proto/provider_grpc_pb");
  const { GetSchemaRequest, ParameterizeRequest } = require("@pulumi/pulumi/proto/provider_pb");

  const engine = new grpc.Server();
  const asIs = (bytes) => bytes;
  engine.register(EngineService.log.path, (_, reply) => reply(null, Buffer.alloc(0)), asIs, asIs, "unary");
  const enginePort = await promisify(engine.bindAsync.bind(engine))(
    "127.0.0.1:0",
    grpc.ServerCredentials.createInsecure(),
  );
  const value = new ParameterizeRequest.ParametersValue().setName(name).setVersion("0.0.0");
  value.setValue(Buffer.from(parameterFor(name, version)));

  const start = performance.now();
  // In a group of its own, so that its provider ends with it.
  const options = { cwd: folderWith(), env: ENV, stdio: ["ignore", "pipe", "ignore"], detached: true };
  const child = spawn(peer, [`127.0.0.1:${enginePort}`], options);
  const end = () => child.exitCode === null && process.kill(-child.pid, "SIGKILL");
  process.on("exit", end);
  try {
    const died = once(child, "exit").then(() => Promise.reject(new Error(`${peer} ended before it was ready`)));
    const [port] = await Promise.race([once(child.stdout, "data"), died]);
    const client = new ResourceProviderClient(`127.0.0.1:${Number(port)}`, grpc.credentials.createInsecure(), {
      "grpc.max_receive_message_length": -1,
      "grpc.enable_http_proxy": 0,
    });
    await promisify(client.parameterize.bind(client))(new ParameterizeRequest().setValue(value));
    const request = Buffer.from(new GetSchemaRequest().serializeBinary());
    const path = "/pulumirpc.ResourceProvider/GetSchema";
    const schema = await promisify(client.makeUnaryRequest.bind(client))(path, asIs, asIs, request);
    const seconds = (performance.now() - start) / 1000;
    client.close();
    if (!schema.includes(token)) throw new Error(`the schema from ${peer} has no ${token}`);
    return { seconds };
  } finally {
    process.off("exit", end);
    end();
    engine.forceShutdown();
  }
}
