// build-binary.mjs [FOLDER]: makes a single executable for this platform from the Node.js that runs it.
// See https://nodejs.org/api/single-executable-applications.html.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inject } from "postject";
import { bundle } from "./bundle.mjs";
import { notices } from "./notices.mjs";
import { ROOT } from "./tools/locations.mjs";
import { run } from "./tools/run.mjs";

const FUSE = "NODE_SEA_FUSE_fce680ab2cc467b6e072b8b5df1996b2";
const [windows, macos] = [process.platform === "win32", process.platform === "darwin"];
const NAME = windows ? "spandrel.exe" : "spandrel";

const PREAMBLE = `${NAME} includes Node.js ${process.versions.node} and the libraries below, each under its own licence. The text of the
Apache License 2.0 is in LICENSE.

OpenPGP.js is under the LGPL, which builds on the GNU GPL, https://www.gnu.org/licenses/gpl-3.0.txt. Its source is at
https://github.com/openpgpjs/openpgpjs. To use another build of it, put that in node_modules of Spandrel's source, and
run \`npm run build:binary\`.
`;

function nodeLicence() {
  const beside = ["LICENSE", "../LICENSE"].map((path) => join(dirname(process.execPath), path)).find(existsSync);
  const text = beside && readFileSync(beside, "utf8");
  return text?.startsWith("Node.js")
    ? text
    : `Node.js: https://github.com/nodejs/node/blob/${process.version}/LICENSE\n`;
}

if (!readFileSync(process.execPath).includes(FUSE)) {
  console.error(`error: ${process.execPath} cannot be made a single executable. Use a Node.js from nodejs.org.`);
  process.exit(2);
}

// npm runs a script in the project's root.
const folder = process.argv[2] ? resolve(process.env.INIT_CWD ?? ".", process.argv[2]) : join(ROOT, "build");
process.chdir(ROOT);
mkdirSync(folder, { recursive: true });
const work = mkdtempSync(join(folder, "work-"));
try {
  const inputs = await bundle({
    entryPoints: ["src/bin/executable.ts"],
    outfile: join(work, "spandrel.cjs"),
    format: "cjs",
    // Node cannot use `import()` together with a code cache.
    supported: { "dynamic-import": false },
    define: { SINGLE_EXECUTABLE: "true", "import.meta.url": "__executable_url" },
    banner: { js: '"use strict";\nconst __executable_url = require("node:url").pathToFileURL(process.execPath).href;' },
  });
  const config = { main: "spandrel.cjs", output: "blob", useCodeCache: true, disableExperimentalSEAWarning: true };
  writeFileSync(join(work, "sea.json"), JSON.stringify(config));
  run(process.execPath, ["--experimental-sea-config", "sea.json"], { cwd: work });

  const executable = join(work, NAME);
  copyFileSync(process.execPath, executable);
  chmodSync(executable, 0o755);
  if (macos) run("codesign", ["--remove-signature", executable]);
  const blob = readFileSync(join(work, "blob"));
  await inject(executable, "NODE_SEA_BLOB", blob, { sentinelFuse: FUSE, machoSegmentName: "NODE_SEA" });
  if (macos) run("codesign", ["--sign", "-", executable]);

  writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), notices(`${PREAMBLE}\n${nodeLicence()}`, inputs));
  copyFileSync("LICENSE", join(folder, "LICENSE"));
  renameSync(executable, join(folder, NAME));
  console.log(join(folder, NAME));
} finally {
  rmSync(work, { recursive: true, force: true });
}
