import { defineConfig } from "vitest/config";

const shared = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000, interval: 50 } } };

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    maxWorkers: 2,
    projects: [
      { test: { ...shared, name: "fleet", include: ["test/{rules,bus,git,e2e}/**/*.test.ts"] } },
      { test: { ...shared, name: "agent", include: ["test/agent/**/*.test.ts"] } },
    ],
  },
});
