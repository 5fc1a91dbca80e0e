// Stacks on a plugin that is not Spandrel's, installed where Pulumi would have put it.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pulumi, stackWith } from "../support/stack.js";
import { ROOT } from "../support/tools.js";

export const DEPOT = join(ROOT, "test/fixtures/plugins/depot.cjs");
export const SERVER = "depot:index:Server";

export function putDepot(folder, version) {
  mkdirSync(folder, { recursive: true });
  const script = `#!/bin/sh\nDEPOT_VERSION=${version} exec '${process.execPath}' '${DEPOT}' "$@"\n`;
  writeFileSync(join(folder, "pulumi-resource-depot"), script, { mode: 0o755 });
}

export const installDepot = (dir, version) =>
  putDepot(join(dir, "home/plugins", `resource-depot-v${version}`), version);

export async function depotStack({ versions = ["1.0.0"], ...options } = {}) {
  const stack = await stackWith(options);
  for (const version of versions) installDepot(stack.dir, version);
  return Object.assign(stack, {
    rules: (text) => writeFileSync(join(stack.dir, "spandrel.yaml"), `rules:\n${text}`),
    /** The calls since the last look that changed something, such as "create db". */
    writes: () =>
      stack
        .takeCalls()
        .filter(({ method, preview }) => /create|update|delete/.test(method) && !preview)
        .map(({ method, name }) => `${method} ${name}`),
  });
}

/** What an SDK at a version would register. */
export const server = (name, inputs, options = {}) =>
  new pulumi.CustomResource(SERVER, name, { address: undefined, ...inputs }, { version: "1.0.0", ...options });
