// Generates the protobuf bindings and bundles the entry points into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** What the bundled CommonJS libraries expect to find. */
const COMMONJS_GLOBALS = `import { createRequire as __require_from } from "node:module";
import { fileURLToPath as __path_of } from "node:url";
const require = __require_from(import.meta.url);
const __filename = __path_of(import.meta.url);
const __dirname = __path_of(new URL(".", import.meta.url));`;

/** The licence of every package that ended up in the bundle, which must travel with it. */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
  });
}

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
  metafile: true,
  logLevel: "warning",
  banner: { js: COMMONJS_GLOBALS },
});
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices(Object.keys(metafile.inputs)).join(`\n${"-".repeat(80)}\n`));
if (existsSync("dist/cli.js")) chmodSync("dist/cli.js", 0o755);
