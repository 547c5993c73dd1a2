/** The CPU plugin: `cpu:native` where there is a C compiler, and then `cpu:wasm`. */
import { ABI_VERSION, type Awaitable, type Host, MAX_EXTENT, type Plugin } from "@offload-ts/core/plugin";
import { findNative } from "#native";
import { copy, copyIn, copyOut, fill } from "./copies.ts";
import type { CpuDevice, CpuDriver, CpuGraph } from "./device.ts";
import type { Module } from "./module.ts";
import { findWasm } from "./wasm/index.ts";

interface CpuHandles {
  found: CpuDriver;
  device: CpuDevice;
  memory: unknown;
  module: Module<object>;
  stream: undefined;
  event: never;
  graph: CpuGraph;
}

const FINDERS: Record<string, (host: Host) => Awaitable<CpuDriver>> = {
  "cpu:native": findNative,
  "cpu:wasm": findWasm,
};

async function scan(host: Host): Promise<CpuDriver[]> {
  const found: CpuDriver[] = [];
  for (const [name, find] of Object.entries(FINDERS)) {
    try {
      found.push(await find(host));
    } catch (error) {
      host.skip(name, (error as Error).message);
    }
  }
  return found;
}

const plugin: Plugin<CpuHandles> = {
  abiVersion: ABI_VERSION,
  manifest: {
    name: "cpu",
    kind: "cpu",
    architecture: "native",
    imageFormats: ["ir"],
    numberTypes: ["f32", "f64"],
    subgroupWidth: 1,
    limits: {
      threadsPerTeam: 1024,
      teamSize: [1024, 1024, 1024],
      teams: [MAX_EXTENT, MAX_EXTENT, MAX_EXTENT],
      teamMemoryBytes: 2 ** 20,
      arrayBytes: Number.MAX_SAFE_INTEGER,
    },
    memory: { integrated: true, pageableAccess: true, managed: false, pinned: false },
  },
  // The symbol is internal, so the published type lacks it.
  ...{ schedules: "lanes" },
  scan,
  describe: (driver) => driver.facts,
  start: (driver, host) => driver.start(host),
  stop: (device) => device.stop(),
  async load(device, image) {
    const module = await device.load(image);
    await module.build("rows");
    return module;
  },
  async prepare(_device, module, launch) {
    await module.variantFor(launch);
  },
  unload: (device, module) => device.unload(module),
  alloc: (device, bytes) => device.alloc(bytes),
  free: (device, memory) => device.free(memory),
  allocManaged: (device, bytes) => device.allocManaged!(bytes),
  copyIn,
  copyOut,
  copy,
  fill,
  launch: (device, module, launch) => device.launch(module, launch),
  createGraph: (device, nodes) => device.createGraph(nodes),
  replay: (device, graph, times, signal) => device.replay(graph, times, signal),
  // A graph has only memory of the collector's.
  destroyGraph() {},
  interrupt: (device) => device.interrupt(),
};

export default plugin as Plugin;
