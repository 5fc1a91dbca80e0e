// pulumi.mjs ARGS: runs the Pulumi CLI on the index.js of the working directory, as the Automation API runs a program.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { serveProgram } from "../scripts/inline-pulumi.mjs";
import { toolPath } from "../scripts/tools/locations.mjs";

const host = await serveProgram(async () => void createRequire(import.meta.url)(resolve("index.js")));
const cli = spawn(toolPath("pulumi"), [...process.argv.slice(2), ...host.args], { stdio: "inherit" });
cli.on("exit", (status) => process.exit(status ?? 1));
