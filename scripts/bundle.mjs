// What the npm package's bundle and the single executable's have in common.
import { readdirSync, readFileSync } from "node:fs";
import { build } from "esbuild";

/** Run it in the checkout's root. Resolves with the paths of the files that went in. */
export async function bundle({ define, ...options }) {
  const names = readdirSync("packs").filter((name) => name.endsWith(".yaml"));
  const packs = Object.fromEntries(names.map((name) => [name, readFileSync(`packs/${name}`, "utf8")]));
  const { metafile } = await build({
    bundle: true,
    platform: "node",
    target: "node20",
    define: { BUNDLED_PACKS: JSON.stringify(packs), ...define },
    metafile: true,
    logLevel: "warning",
    ...options,
  });
  return Object.keys(metafile.inputs);
}
