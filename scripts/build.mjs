// Generates the protobuf bindings and bundles the entry points into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { bundle } from "./bundle.mjs";
import { notices } from "./notices.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** What the bundled CommonJS libraries expect to find. */
const COMMONJS_GLOBALS = `import { createRequire as __require_from } from "node:module";
import { fileURLToPath as __path_of } from "node:url";
const require = __require_from(import.meta.url);
const __filename = __path_of(import.meta.url);
const __dirname = __path_of(new URL(".", import.meta.url));`;

/** The LGPL lets users replace this library, so it ships as its makers built it, in a file of its own. */
const OPENPGP = "node_modules/openpgp/dist/node/openpgp.mjs";

const PREAMBLE = `The files in this folder include the libraries below, each under its own licence. The text of the Apache
License 2.0 is in ../LICENSE.

openpgp.mjs is OpenPGP.js, unchanged, and may be replaced by another build of it. Its source is at
https://github.com/openpgpjs/openpgpjs. The LGPL builds on the GNU GPL, https://www.gnu.org/licenses/gpl-3.0.txt.
`;

/** Each file is declared on its own, which is far quicker than a compiler's run over the whole program. */
function declare(files) {
  const ts = createRequire(import.meta.url)("typescript");
  for (const file of files) {
    const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(`src/${file}.ts`, "utf8"), {});
    const [fault] = diagnostics;
    if (fault) throw new Error(`src/${file}.ts: ${ts.flattenDiagnosticMessageText(fault.messageText, "\n")}`);
    mkdirSync(`dist/types/${dirname(file)}`, { recursive: true });
    writeFileSync(`dist/types/${file}.d.ts`, outputText);
  }
}

execFileSync(process.execPath, ["node_modules/@bufbuild/buf/bin/buf", "generate"], { stdio: ["ignore", 2, 2] });
rmSync("dist", { recursive: true, force: true });

const programs = readdirSync("src/bin").filter((file) => file !== "executable.ts");

// A bundle starts several times faster than the module tree, and Pulumi starts a plugin for every provider.
const inputs = await bundle({
  // The code finds its neighbours by its own path, so every output lies directly in dist/.
  entryPoints: {
    ...Object.fromEntries(programs.map((file) => [basename(file, ".ts"), `src/bin/${file}`])),
    api: "src/api/index.ts",
  },
  outdir: "dist",
  splitting: true,
  format: "esm",
  alias: { openpgp: "./openpgp.mjs" },
  external: ["./openpgp.mjs"],
  banner: { js: COMMONJS_GLOBALS },
});
declare(["api/index", "api/types", "check/json-types"]);
copyFileSync(OPENPGP, "dist/openpgp.mjs");
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices(PREAMBLE, [...inputs, OPENPGP]));
chmodSync("dist/cli.js", 0o755);
