import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Stories start real engines and providers; the limits only end a hang.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    maxWorkers: 2,
    expect: { requireAssertions: true },
  },
});
