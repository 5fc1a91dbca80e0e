// What the launcher in Pulumi's plugin cache runs. The last of its arguments are the engine's.
import { parameterizedPlugin } from "../pulumi/bridge/parameterized.js";
import { engineAddress, serve } from "../pulumi/protocol/serve.js";

const { server, backend } = parameterizedPlugin(process.cwd(), engineAddress(process.argv.slice(4)));
void serve(server, backend);
