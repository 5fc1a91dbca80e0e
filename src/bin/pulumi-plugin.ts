// What a launcher in .spandrel/ runs: pulumi-plugin.js PROJECT_DIR NAME [the engine's arguments].
import { resolve } from "node:path";
import { engineAddress, providerServer, serve } from "../hosts/pulumi/serve.js";
import { providerService } from "../hosts/pulumi/service.js";
import { Session } from "../hosts/pulumi/session.js";
import { loadInstalled } from "../project/installed.js";

const [folder = ".", name = "", ...engineArgs] = process.argv.slice(2);
const projectDir = resolve(folder);
const session = new Session(projectDir, loadInstalled(projectDir, name), engineAddress(engineArgs));
await serve(providerServer(providerService(session)), session);
