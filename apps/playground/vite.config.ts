import { defineConfig } from "vite";

const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({
  // Relative addresses, so that the folder can be served from any path.
  base: "./",
  // A module worker can load the simulator on demand.
  worker: { format: "es" },
  build: { chunkSizeWarningLimit: 700, reportCompressedSize: false },
  server: { headers: ISOLATION },
  preview: { headers: ISOLATION },
});
