// What Windows does to Spandrel, as far as it can be acted out on any system.
import { rename } from "node:fs/promises";
import { userInfo } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { pulumiHome } from "../../src/project/install/base-plugin.js";
import { onDismissal } from "../../src/pulumi/protocol/serve.js";
import { smallRelease, writePackedMirror } from "../support/registry.js";
import { newUser } from "../support/registry-client.js";
import { scratchDir } from "../support/tools.js";

vi.mock("node:fs/promises", async (original) => {
  const fs = await original();
  return { ...fs, rename: vi.fn(fs.rename) };
});

test("Ctrl-Break dismisses a plugin", () => {
  const end = vi.fn();
  onTestFinished(() => {
    for (const signal of process.eventNames()) process.off(signal, end);
  });
  onDismissal(end);
  process.emit("SIGBREAK");
  expect(end).toHaveBeenCalledOnce();
});

test("the cache waits for a virus scanner to let go of a new package", async () => {
  const user = newUser({
    SPANDREL_MIRROR: writePackedMirror(scratchDir(), [await smallRelease("acme/widget", "1.0.0")]),
  });
  const real = rename.getMockImplementation();
  let held = true;
  rename.mockImplementation((from, to) => {
    if (!held || !from.endsWith("entry")) return real(from, to);
    setTimeout(() => (held = false), 500);
    return Promise.reject(Object.assign(new Error("operation not permitted"), { code: "EPERM" }));
  });
  expect([(await user.get("acme/widget")).version, held]).toEqual(["1.0.0", false]);
});

test("Pulumi's home is in that of the user's entry, whatever $HOME says", () => {
  const { home } = newUser({ PULUMI_HOME: "" });
  expect(pulumiHome()).toBe(join(userInfo().homedir, ".pulumi"));
  vi.stubEnv("PULUMI_HOME", home);
  expect(pulumiHome()).toBe(home);
});
