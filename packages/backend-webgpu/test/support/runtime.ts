import { createRuntime } from "@offload-ts/core";
import { afterAll, beforeAll, expect } from "vitest";
import plugin, { pluginOn } from "../../src/index.ts";
import { openGpu } from "../../src/platform-node.ts";

/** A runtime with no CPU to fall back to, for the length of a suite. */
export function withDevice() {
  const held = { runtime: undefined, device: undefined };
  beforeAll(async () => {
    held.runtime = await createRuntime({ plugins: [plugin] });
    held.device = held.runtime.device("webgpu");
  });
  afterAll(() => held.runtime.close());
  return held;
}

/** A runtime on a `GPUDevice` that has WebGPU's default limits, and no features. */
export async function onOwnDevice() {
  const gpu = await (await (await openGpu()).requestAdapter()).requestDevice();
  const runtime = await createRuntime({ plugins: [pluginOn(gpu)] });
  return { gpu, runtime, device: runtime.device("webgpu") };
}

export function failure(code, text = "") {
  return { code, message: expect.stringContaining(text) };
}

export function series(Type, length, at) {
  return Type.from({ length }, (_, index) => at(index));
}
