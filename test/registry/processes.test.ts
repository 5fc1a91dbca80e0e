// Installs as separate processes, from a split bundle like the one users run: libraries load differently there.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { realRelease, sha256, startRegistry, zipPath } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { interpose } from "../support/registry-server.js";
import { PLATFORM, providerBinary, ROOT, scratchDir } from "../support/tools.js";

const PROGRAM = `
  import { obtain } from "./src/registry/obtain.ts";
  import { parseSource } from "./src/registry/source.ts";
  const report = (event) => event.kind === "download-bytes" && console.error(event.received);
  console.log((await obtain({ source: parseSource(process.argv[2]) }, report)).binary);`;

async function bundle(): Promise<string> {
  const outdir = scratchDir();
  await build({
    stdin: { contents: PROGRAM, resolveDir: ROOT },
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });
  return join(outdir, "stdin.mjs");
}

test("after a killed install, two at once both get the whole provider", async () => {
  const [program, release] = await Promise.all([bundle(), realRelease("null")]);
  const registry = await startRegistry([release]);
  const { cache } = newUser(registry.env);
  const install = () => promisify(execFile)(process.execPath, [program, `${registry.host}/hashicorp/null`]);
  const zip = release.zips[PLATFORM];

  interpose(registry, zipPath(release), (_request, response) => response.write(zip.subarray(0, 1 << 20)));
  const doomed = install();
  doomed.child.stderr.once("data", () => doomed.child.kill("SIGKILL"));
  await expect(doomed).rejects.toMatchObject({ signal: "SIGKILL" });
  expect(readdirSync(cache)).toEqual(["staging"]);

  // Neither gets its download until both have asked for it.
  const waiting = [];
  registry.routes.set(zipPath(release), (_request, response) => {
    if (waiting.push(response) >= 2) for (const held of waiting.splice(0)) held.end(zip);
  });
  const [first, second] = await Promise.all([install(), install()]);
  expect(second.stdout).toBe(first.stdout);
  expect(sha256(readFileSync(first.stdout.trim()))).toBe(sha256(readFileSync(providerBinary("null"))));
});
