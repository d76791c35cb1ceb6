import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    globalSetup: "test/support/setup.ts",
    testTimeout: 120_000,
    hookTimeout: 180_000,
  },
});
