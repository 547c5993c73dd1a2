import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRuntime } from "@offload-ts/core";
import { onTestFinished, vi } from "vitest";
import { createComputer, openRuntimes } from "../../../backend-gcn-sim/src/computer.ts";
import { createPlugin } from "../../src/plugin.ts";

export { compile, inFolder, run, TOOLS } from "../../../backend-gcn-sim/test/support/toolchain.ts";

/**
 * The plugin over simulated systems. `calls` lists every HSA call as `[name, ...args]`, and `replace` stands in for
 * some: each gets the real function first.
 */
export async function machine(systems = [{ devices: [{ target: "gfx90a" }] }], { replace = {}, ...options } = {}) {
  const calls = [];
  const watched = (hsa) =>
    new Proxy(
      {},
      {
        get(_, name) {
          if (typeof hsa[name] !== "function") return hsa[name];
          return (...args) => {
            calls.push([name, ...args]);
            return replace[name] ? replace[name](hsa[name].bind(hsa), ...args) : hsa[name](...args);
          };
        },
      },
    );
  const computer = createComputer({ machine: { version: 1, systems }, onFinding: () => {} });
  const libraries = openRuntimes(computer).map(watched);
  const plugin = createPlugin({
    name: "amd",
    simulated: true,
    open: () => libraries,
    ...options,
  });
  const runtime = await createRuntime({ plugins: [plugin] });
  onTestFinished(() => runtime.close());
  const named = (name: string) => calls.filter(([each]) => each === name);
  return { runtime, device: runtime.devices[0], calls, named, plugin, computer };
}

/** For this test, the compiler is clang 19 with some more flags, which make it act as another version does. */
export function useClangWith(flags: string): void {
  const folder = mkdtempSync(join(tmpdir(), "offload-clang-"));
  mkdirSync(join(folder, "llvm/bin"), { recursive: true });
  writeFileSync(join(folder, "llvm/bin/clang"), `#!/bin/sh\nexec clang-19 "$@" ${flags}\n`, { mode: 0o755 });
  vi.stubEnv("ROCM_PATH", folder);
  vi.stubEnv("OFFLOAD_CACHE_DIR", folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
}
