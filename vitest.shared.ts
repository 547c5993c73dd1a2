import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** Tests import workspace packages from their source; only child processes see `dist`. */
export default defineConfig({
  ssr: { resolve: { conditions: ["@offload-ts/source", "node"] } },
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: [fileURLToPath(new URL("test-support/verify-passes.ts", import.meta.url))],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
