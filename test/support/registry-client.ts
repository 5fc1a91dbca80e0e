// Calls `obtain` in the test's own process, as a user with an empty home, an empty cache and no proxy.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { UserError } from "../../src/errors/user-error.js";
import { type ObtainRequest, obtain } from "../../src/registry/obtain.js";
import type { Progress } from "../../src/registry/progress.js";
import { parseSource } from "../../src/registry/source.js";
import { scratchDir } from "./tools.js";

const INHERITED = /^(SPANDREL_|TF_|TOFU_|OPENTOFU_|TERRAFORM_|XDG_|SSL_CERT_|NODE_EXTRA_CA_CERTS)|_proxy$/i;

export function newUser(env: Record<string, string> = {}) {
  const home = scratchDir();
  const cache = join(home, "the cache");
  const events: Progress[] = [];
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of Object.keys(process.env)) if (INHERITED.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, SPANDREL_CACHE_DIR: cache, ...env }))
    vi.stubEnv(name, value);

  const get = (text: string, rest: Omit<ObtainRequest, "source"> = {}) => {
    const source = parseSource(text);
    if (!process.env.SPANDREL_MIRROR && !source.host.startsWith("127.0.0.1:"))
      throw new Error("tests stay on loopback");
    return obtain({ source, ...rest }, (event) => events.push(event));
  };
  return {
    home,
    cache,
    events,
    get,
    /** The message of the error that the user is meant to see. */
    refusal: (...request: Parameters<typeof get>): Promise<string> =>
      get(...request).then(
        () => Promise.reject(new Error(`${request[0]} was not refused`)),
        (error) => (error instanceof UserError ? error.message : Promise.reject(error)),
      ),
    warnings: () => events.flatMap((event) => (event.kind === "warning" ? [event.message] : [])),
    /** Everything in the cache that is, or was to become, a package. */
    stored: () =>
      ["providers", "staging"].flatMap((name) =>
        existsSync(join(cache, name)) ? readdirSync(join(cache, name), { recursive: true }) : [],
      ),
  };
}
