import { defineConfig } from "vitest/config";

/** Tests import workspace packages from their source; only child processes see `dist`. */
export default defineConfig({
  ssr: { resolve: { conditions: ["@offload-ts/source", "node"] } },
  test: { include: ["test/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 },
});
