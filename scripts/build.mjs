// Generates the protobuf bindings and bundles the entry points into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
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

execFileSync(process.execPath, ["node_modules/@bufbuild/buf/bin/buf", "generate"], { stdio: ["ignore", 2, 2] });
rmSync("dist", { recursive: true, force: true });

// A bundle starts several times faster than the module tree, and Pulumi starts a plugin for every provider.
const { metafile } = await build({
  entryPoints: ["src/bin/*.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  alias: { openpgp: "./openpgp.mjs" },
  external: ["./openpgp.mjs"],
  metafile: true,
  logLevel: "warning",
  banner: { js: COMMONJS_GLOBALS },
});
copyFileSync(OPENPGP, "dist/openpgp.mjs");
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices(PREAMBLE, [...Object.keys(metafile.inputs), OPENPGP]));
chmodSync("dist/cli.js", 0o755);
