import { defineConfig } from "vitest/config";
import whole from "./vitest.config.js";

/** The quick tests that need no tool but Node. */
export default defineConfig({
  test: {
    ...whole.test,
    include: [
      "test/**/*.unit.test.ts",
      "test/lifecycle/{as-opentofu,proposed}.test.ts",
      "test/projection/names.test.ts",
      "test/rules/properties.test.ts",
      "test/sdk/runtime.test.ts",
      "test/upgrade/keep-names.test.ts",
      "test/values/{changes,codecs}.test.ts",
    ],
  },
});
