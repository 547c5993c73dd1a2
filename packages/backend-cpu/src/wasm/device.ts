import { emitWasm, WASM_TARGET } from "@offload-ts/codegen/wasm";
import type { KernelIR } from "@offload-ts/compiler/ir";
import { type Layout, layoutOf, planLaunch, vectorise } from "@offload-ts/compiler/lanes";
import type { Awaitable, Host, HostAllocation, Launch, Program, Span } from "@offload-ts/core/plugin";
import type { CpuDevice } from "../device.ts";
import { type Block, Heap } from "./heap.ts";
import { type Build, Job } from "./job.ts";
import type { Platform } from "./platform.ts";
import { Pool } from "./pool.ts";

interface Module {
  readonly ir: KernelIR;
  readonly builds: Map<Layout, Build>;
}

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
  #lastId = 0;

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

  load(program: Program): Module {
    const module: Module = { ir: program.ir as KernelIR, builds: new Map() };
    this.#build(module, "rows");
    return module;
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
    const layout = layoutOf(module.ir, WASM_TARGET, launch);
    const build = module.builds.get(layout) ?? this.#build(module, layout);
    return this.#pool.run(new Job(this.#heap, build, planLaunch(build.lanes, launch), launch));
  }

  #build({ ir, builds }: Module, layout: Layout): Build {
    const heap = this.#heap;
    const lanes = vectorise(ir, WASM_TARGET, layout);
    const wasm = emitWasm(lanes, heap.shared);
    const module = new WebAssembly.Module(wasm.bytes);
    const run = new WebAssembly.Instance(module, { env: { memory: heap.memory } }).exports.run as Build["run"];
    const constants = wasm.constants.length > 0 ? heap.alloc(wasm.constants.length) : undefined;
    if (constants) heap.bytes.set(wasm.constants, constants.address);
    const build = { id: ++this.#lastId, module, run, lanes, wasm, constants };
    builds.set(layout, build);
    return build;
  }
}
