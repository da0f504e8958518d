import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    maxWorkers: "100%",
    // Generous, since many tests start real processes on a busy machine. No test asserts on time.
    testTimeout: 400_000,
    hookTimeout: 400_000,
    // The panel refreshes on its own timers, so the browser may meet it between two states. Assertions are never retried.
    retry: { count: 1, condition: /^(?:locator|page)\.\w+: / },
  },
});
