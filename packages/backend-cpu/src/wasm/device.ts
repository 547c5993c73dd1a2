import type { Awaitable, Host, HostAllocation, Image, Launch, Span } from "@offload-ts/core/plugin";
import type { CpuDevice } from "../device.ts";
import { type Block, Heap } from "./heap.ts";
import type { Module } from "./module.ts";
import type { Platform } from "./platform.ts";
import { Pool } from "./pool.ts";

/**
 * The heap and the workers, which all of a thread's runtimes share: each memory reserves gigabytes of address space,
 * and a second pool would only compete for the cores.
 */
export class WasmDevice implements CpuDevice<Block, Module> {
  static readonly #started = new Map<Platform, WasmDevice>();
  readonly #platform: Platform;
  readonly #heap: Heap;
  readonly #pool: Pool;
  #users = 0;

  /** Each call is to be matched by one `stop`. */
  static start(platform: Platform, host: Host): WasmDevice {
    const device = WasmDevice.#started.get(platform) ?? new WasmDevice(platform);
    WasmDevice.#started.set(platform, device);
    device.#users++;
    device.#pool.debug ??= host.debug;
    return device;
  }

  private constructor(platform: Platform) {
    this.#platform = platform;
    this.#heap = new Heap(platform.threads > 0);
    this.#pool = new Pool(this.#heap, platform);
  }

  stop(): Awaitable<void> {
    if (--this.#users > 0) return;
    WasmDevice.#started.delete(this.#platform);
    return this.#pool.stop();
  }

  /** The vectoriser and the emitter are imported at need, so that a page that runs on WebGPU never fetches them. */
  async load(image: Image): Promise<Module> {
    const { Module } = await import("./module.ts");
    return new Module(this.#heap, image);
  }

  unload(module: Module): void {
    for (const { id, constants } of module.builds.values()) {
      this.#pool.forget(id);
      if (constants) this.#heap.free(constants);
    }
  }

  alloc(bytes: number): Block {
    return this.#heap.alloc(bytes);
  }

  free(memory: Block): void {
    this.#heap.free(memory);
  }

  allocManaged(bytes: number): HostAllocation & { readonly span: Span<Block> } {
    const { block, ...allocation } = this.#heap.allocShared(bytes);
    this.#pool.countShared(block.bytes);
    return { ...allocation, span: { memory: block, offset: 0, bytes } };
  }

  bytes({ memory, offset, bytes }: Span<Block>): Uint8Array {
    return new Uint8Array(this.#heap.bytes.buffer, memory.address + offset, bytes);
  }

  launch(module: Module, launch: Launch<Block>): Awaitable<void> {
    return this.#pool.run(module.jobFor(launch));
  }
}
