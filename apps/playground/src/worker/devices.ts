import { createRuntime, type Runtime } from "offload-ts";
import type { DeviceName, Survey } from "../messages.ts";

export async function survey(): Promise<Survey> {
  const runtime = await createRuntime();
  const reasonFor = (name: string): string | undefined => runtime.skipped.find((each) => each.name === name)?.reason;
  const hasGpu = runtime.devices.some(({ manifest }) => manifest.kind === "gpu" && !manifest.simulated);
  return {
    preferred: hasGpu ? "webgpu" : "wasm",
    missing: { webgpu: reasonFor("webgpu"), wasm: reasonFor("cpu:wasm") },
  };
}

/** A runtime whose default device is the one named. */
export async function runtimeFor(name: DeviceName): Promise<Runtime> {
  if (name === "webgpu") return createRuntime({ device: "webgpu" });
  if (name === "wasm") return createRuntime({ plugins: ["cpu"] });
  const { createSimulator } = await import("@offload-ts/backend-nvptx-sim");
  return createRuntime({ plugins: [createSimulator({ check: "all" })], device: "nvptx-sim" });
}
