/** The devices that every algorithm is tested on. The simulators have all their checkers on. */
import cpu from "@offload-ts/backend-cpu";
import { createSimulator as createAmdSimulator } from "@offload-ts/backend-gcn-sim";
import { createSimulator as createNvidiaSimulator } from "@offload-ts/backend-nvptx-sim";
import webgpu from "@offload-ts/backend-webgpu";
import { createRuntime, type Device, type Runtime } from "@offload-ts/core";
import { afterAll } from "vitest";
import { needs } from "../../../test-support/tools.ts";
import { useVulkan } from "../../backend-webgpu/test/support/driver.ts";

const PLUGINS = {
  "cpu:native": () => cpu,
  "cpu:wasm": () => cpu,
  "nvptx-sim": () => createNvidiaSimulator({ check: "all" }),
  "gcn-sim": () => createAmdSimulator({ check: "all" }),
  webgpu: () => webgpu,
};

export type Selector = keyof typeof PLUGINS;

const CAN_RUN: Partial<Record<Selector, () => boolean>> = {
  "cpu:native": () => needs("cc"),
  "gcn-sim": () => needs("clang-19", "ld.lld-19"),
  webgpu: useVulkan,
};

/** Those whose tools are here. */
export const SELECTORS = (Object.keys(PLUGINS) as Selector[]).filter((selector) => CAN_RUN[selector]?.() ?? true);

const runtimes: Runtime[] = [];
afterAll(() => Promise.all(runtimes.map((runtime) => runtime.close())));

/** A device in a runtime of its own, with no other to fall back to. */
export async function open(selector: Selector): Promise<Device> {
  const policy = selector.startsWith("cpu") ? "default" : "mandatory";
  const runtime = await createRuntime({ plugins: [PLUGINS[selector]()], policy });
  runtimes.push(runtime);
  return runtime.device(selector);
}
