/** The CPU plugin: `cpu:native` where there is a C compiler, and then `cpu:wasm`. */
import { MAX_EXTENT } from "@offload-ts/core/internal";
import { ABI_VERSION, type Awaitable, type Host, OffloadError, type Plugin, type Span } from "@offload-ts/core/plugin";
import { findNative } from "#native";
import type { CpuDevice, CpuDriver } from "./device.ts";
import { findWasm } from "./wasm/index.ts";

interface CpuHandles {
  found: CpuDriver;
  device: CpuDevice;
  memory: unknown;
  module: unknown;
  stream: undefined;
  event: never;
}

const FINDERS: Record<string, (host: Host) => Awaitable<CpuDriver>> = {
  "cpu:native": findNative,
  "cpu:wasm": findWasm,
};

/** Longer copies let the event loop turn between pieces. A multiple of every fill pattern's length. */
const PIECE_BYTES = 16 * 2 ** 20;
/** A fill copies a block that stays in the cache. `fill` itself goes a byte at a time over shared memory. */
const FILL_BLOCK_BYTES = 64 * 2 ** 10;

function inPieces(bytes: number, move: (offset: number, bytes: number) => void, from = 0): Awaitable<void> {
  move(from, Math.min(bytes - from, PIECE_BYTES));
  if (bytes - from <= PIECE_BYTES) return undefined;
  return new Promise((resume) => setTimeout(resume)).then(() => inPieces(bytes, move, from + PIECE_BYTES));
}

function piece(device: CpuDevice, span: Span, offset: number, bytes: number): Uint8Array {
  return device.bytes({ memory: span.memory, offset: span.offset + offset, bytes });
}

function repeat(target: Uint8Array, pattern: Uint8Array): void {
  target.set(pattern);
  for (let filled = pattern.length, block = filled; filled < target.length; filled += block) {
    block = Math.min(filled, FILL_BLOCK_BYTES);
    target.copyWithin(filled, 0, block);
  }
}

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
  scan,
  describe: (driver) => driver.facts,
  start: (driver, host) => driver.start(host),
  stop: (device) => device.stop(),
  load: (device, image) => device.load(image),
  unload: (device, module) => device.unload(module),
  alloc: (device, bytes) => device.alloc(bytes),
  free: (device, memory) => device.free(memory),
  allocManaged(device, bytes) {
    if (!device.allocManaged) throw new OffloadError("UNSUPPORTED", "This CPU device has no managed memory.");
    return device.allocManaged(bytes);
  },
  copyIn: (device, to, from) =>
    inPieces(to.bytes, (offset, bytes) => piece(device, to, offset, bytes).set(from.subarray(offset, offset + bytes))),
  copyOut: (device, to, from) =>
    inPieces(from.bytes, (offset, bytes) => to.set(piece(device, from, offset, bytes), offset)),
  copy: (device, to, from) =>
    inPieces(to.bytes, (offset, bytes) => piece(device, to, offset, bytes).set(piece(device, from, offset, bytes))),
  fill: (device, to, pattern) =>
    inPieces(to.bytes, (offset, bytes) => repeat(piece(device, to, offset, bytes), pattern)),
  launch: (device, module, launch) => device.launch(module, launch),
};

export default plugin as Plugin;
