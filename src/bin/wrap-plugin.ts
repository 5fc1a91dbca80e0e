// What a wrapper's launcher runs: wrap-plugin.js PROJECT_DIR NAME[@VERSION] [the engine's arguments].
import { resolve } from "node:path";
import { serveWrapper } from "../pulumi/wrap/serve.js";

const [folder = ".", subject = "", ...engineArgs] = process.argv.slice(2);
void serveWrapper(resolve(folder), subject, engineArgs);
