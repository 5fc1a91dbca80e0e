// What a launcher of `spandrel exec -- pulumi` runs: front-plugin.js SESSION_FOLDER NAME [the engine's arguments].
import { resolve } from "node:path";
import { serveFront } from "../pulumi/wrap/front.js";

const [folder = ".", name = "", ...engineArgs] = process.argv.slice(2);
void serveFront(resolve(folder), name, engineArgs);
