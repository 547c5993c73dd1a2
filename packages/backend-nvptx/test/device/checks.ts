import { createRuntime } from "@offload-ts/core";
import { imageChecks } from "./image-checks.ts";
import { kernelChecks } from "./kernel-checks.ts";
import { stopChecks } from "./stop-checks.ts";
import { transferChecks } from "./transfer-checks.ts";

/**
 * What is particular to this backend, beyond the conformance suite. They need no test framework, so that a GPU host can
 * run them. `needs` lists programs, and "hardware" for what no simulator does.
 */
export const CHECKS = [...transferChecks, ...kernelChecks, ...imageChecks, ...stopChecks];

/** Gives the figure that the check measured, if it has one. */
export async function runCheck(check, plugin) {
  const runtime = await createRuntime({ plugins: [plugin], device: plugin.manifest.name, memory: "copy" });
  try {
    return await check.run({ plugin, runtime, device: runtime.device() });
  } finally {
    await runtime.close();
  }
}
