// What the launcher in Pulumi's plugin cache runs. The last of its arguments are the engine's.
import { parameterizedPlugin } from "../hosts/pulumi/parameterized.js";
import { engineAddress, serve } from "../hosts/pulumi/serve.js";

const { server, backend } = parameterizedPlugin(process.cwd(), engineAddress(process.argv.slice(4)));
await serve(server, backend);
