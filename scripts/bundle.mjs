// What the npm package's bundle and the single executable's have in common.
import { build } from "esbuild";
import { bundledPacks } from "./packs.mjs";

/** Run it in the checkout's root. Resolves with the paths of the files that went in. */
export async function bundle({ define, ...options }) {
  const { metafile } = await build({
    bundle: true,
    platform: "node",
    target: "node20",
    define: { BUNDLED_PACKS: JSON.stringify(bundledPacks()), ...define },
    metafile: true,
    logLevel: "warning",
    ...options,
  });
  return Object.keys(metafile.inputs);
}
