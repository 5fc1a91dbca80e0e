// What a launcher in .spandrel/ runs: pulumi-plugin.js PROJECT_DIR NAME [the engine's arguments].
import { resolve } from "node:path";
import { loadInstalled } from "../project/install/installed.js";
import { providerService } from "../pulumi/bridge/service.js";
import { Session } from "../pulumi/bridge/session.js";
import { withOldParameters } from "../pulumi/bridge/take-over.js";
import { engineAddress, providerServer, serve } from "../pulumi/protocol/serve.js";

const [folder = ".", name = "", ...engineArgs] = process.argv.slice(2);
const projectDir = resolve(folder);
const session = new Session(projectDir, loadInstalled(projectDir, name), engineAddress(engineArgs));
void serve(providerServer(withOldParameters(providerService(session), name, engineAddress(engineArgs))), session);
