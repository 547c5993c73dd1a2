import type { Awaitable, Host, HostAllocation, Image, Launch, Span } from "@offload-ts/core/plugin";
import { Cancellation } from "../abort.ts";
import type { CpuDevice } from "../device.ts";
import { addMemoryPressure } from "../memory-pressure.ts";
import type { Platform } from "../platform/platform.ts";
import { inSlice } from "../time-slice.ts";
import { type Block, Heap } from "./heap.ts";
import type { Build } from "./job.ts";
import { ManagedMemory, type Memory, Migration, usesManagedMemory } from "./managed.ts";
import type { Module } from "./module.ts";
import { Pool } from "./pool.ts";

/** How often a running kernel and the host exchange their stores to managed memory. */
const REFRESH_MILLISECONDS = 10;

/**
 * A heap and its workers. All of a thread's runtimes share them: each memory reserves gigabytes of address space, and a
 * second pool would only compete for the cores.
 */
interface Context {
  readonly platform: Platform;
  readonly threads: number;
  readonly heap: Heap;
  readonly pool: Pool;
  devices: number;
}

const contexts = new Set<Context>();

function contextFor(platform: Platform, threads: number): Context {
  for (const context of contexts) if (context.platform === platform && context.threads === threads) return context;
  const heap = new Heap(threads > 0);
  const context = { platform, threads, heap, pool: new Pool(heap, platform, threads), devices: 0 };
  contexts.add(context);
  return context;
}

export class WasmDevice implements CpuDevice<Memory, Module> {
  /** Dropped at `stop`, so that a closed runtime which the program still holds does not keep the heap. */
  #context: Context | undefined;
  readonly #interruption = new AbortController();

  constructor(platform: Platform, threads: number, host: Host) {
    this.#context = contextFor(platform, threads);
    this.#context.devices++;
    this.#context.pool.debug ??= host.debug;
  }

  interrupt(): void {
    this.#interruption.abort();
  }

  async stop(): Promise<void> {
    this.interrupt();
    const context = this.#context!;
    this.#context = undefined;
    if (--context.devices > 0) return;
    contexts.delete(context);
    await context.pool.stop();
    addMemoryPressure(context.heap.bytes.length);
  }

  /** The vectoriser and the emitter are imported at need, so that a page that runs on WebGPU never fetches them. */
  async load(image: Image): Promise<Module> {
    const { heap } = this.#context!;
    const { Module } = await import("./module.ts");
    const module = new Module(heap, image, this.#interruption.signal);
    await module.builds.get("rows");
    return module;
  }

  unload(module: Module): void {
    const { heap, pool } = this.#context!;
    module.builds.dispose(({ id, constants }) => {
      pool.forget(id);
      if (constants) heap.free(constants);
    });
  }

  alloc(bytes: number): Block {
    return this.#context!.heap.alloc(bytes);
  }

  free(memory: Block): void {
    this.#context!.heap.free(memory);
  }

  /** The engine frees the buffer, once no thread has it. */
  allocManaged(bytes: number): HostAllocation & { readonly span: Span<Memory> } {
    const memory = new ManagedMemory(bytes);
    return { buffer: memory.buffer, byteOffset: 0, release: ignore, span: { memory, offset: 0, bytes } };
  }

  bytes({ memory, offset, bytes }: Span<Memory>): Uint8Array {
    if (memory instanceof ManagedMemory) return new Uint8Array(memory.buffer, offset, bytes);
    return new Uint8Array(this.#context!.heap.bytes.buffer, memory.address + offset, bytes);
  }

  launch(module: Module, launch: Launch<Memory>): Awaitable<void> {
    const { heap, pool } = this.#context!;
    const cancellation = new Cancellation(this.#interruption.signal, launch.signal);
    const run = (build: Build): Awaitable<void> => {
      const start = (): Awaitable<void> =>
        inSlice(() =>
          cancellation.requested ? undefined : pool.run(module.jobFor(heap, build, launch), cancellation),
        );
      return usesManagedMemory(launch) ? migrateFor(start, new Migration(heap, launch)) : start();
    };
    const build = module.buildFor(launch);
    return "then" in build ? cancellation.race(build).then((built) => built && run(built)) : run(build);
  }
}

function ignore(): void {}

async function migrateFor(start: () => Awaitable<void>, migration: Migration): Promise<void> {
  let timer: ReturnType<typeof setInterval> | undefined;
  try {
    await migration.moveIn();
    const running = start();
    if (running) timer = setInterval(() => inSlice(() => timer && migration.refresh()), REFRESH_MILLISECONDS);
    await running;
  } finally {
    clearInterval(timer);
    timer = undefined;
    await migration.moveBack();
  }
}
