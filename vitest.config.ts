import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    maxWorkers: "100%",
    // Generous, since many tests start real processes on a busy machine. No test asserts on time.
    testTimeout: 400_000,
    hookTimeout: 400_000,
  },
});
