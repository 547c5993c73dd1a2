/** The devices that every algorithm is tested on. The simulators have all their checkers on. */
import cpu from "@offload-ts/backend-cpu";
import { createSimulator as createAmdSimulator } from "@offload-ts/backend-gcn-sim";
import { createSimulator as createNvidiaSimulator } from "@offload-ts/backend-nvptx-sim";
import webgpu from "@offload-ts/backend-webgpu";
import { createRuntime, type Device, type Runtime } from "@offload-ts/core";
import { afterAll } from "vitest";

const PLUGINS = {
  "cpu:native": () => cpu,
  "cpu:wasm": () => cpu,
  "nvptx-sim": () => createNvidiaSimulator({ check: "all" }),
  "gcn-sim": () => createAmdSimulator({ check: "all" }),
  webgpu: () => webgpu,
};

export type Selector = keyof typeof PLUGINS;

export const SELECTORS = Object.keys(PLUGINS) as Selector[];

const runtimes: Runtime[] = [];
afterAll(() => Promise.all(runtimes.map((runtime) => runtime.close())));

/** A device in a runtime of its own, with no other to fall back to. */
export async function open(selector: Selector): Promise<Device> {
  const runtime = await createRuntime({ plugins: [PLUGINS[selector]()], policy: "mandatory" });
  runtimes.push(runtime);
  return runtime.device(selector);
}
