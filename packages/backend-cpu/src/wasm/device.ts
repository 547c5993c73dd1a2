import type { Geometry } from "@offload-ts/compiler/lanes";
import type { Awaitable, Host, HostAllocation, Image, Span } from "@offload-ts/core/plugin";
import type { Cancellation } from "../cancellation.ts";
import { CpuDevice } from "../device.ts";
import { addMemoryPressure } from "../memory.ts";
import type { Module } from "../module.ts";
import type { Phase } from "../phases.ts";
import type { Platform } from "../platform/platform.ts";
import { inSlice } from "../time-slice.ts";
import { type Block, Heap } from "./heap.ts";
import type { Build } from "./job.ts";
import { ManagedMemory, type Memory, Migration, usesManagedMemory } from "./managed.ts";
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

export class WasmDevice extends CpuDevice<Memory, Build> {
  /** Dropped at `stop`, so that a closed runtime which the program still holds does not keep the heap. */
  #context: Context | undefined;

  constructor(platform: Platform, threads: number, host: Host) {
    super();
    this.#context = contextFor(platform, threads);
    this.#context.devices++;
    this.#context.pool.debug ??= host.debug;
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
  async load(image: Image): Promise<Module<Build>> {
    const { heap } = this.#context!;
    const { loadModule } = await import("./load.ts");
    return loadModule(heap, image, this.interruption);
  }

  unload(module: Module<Build>): void {
    const { heap, pool } = this.#context!;
    module.dispose(({ id, constants }) => {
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
  override allocManaged(bytes: number): HostAllocation & { readonly span: Span<Memory> } {
    const memory = new ManagedMemory(bytes);
    return { buffer: memory.buffer, byteOffset: 0, release: ignore, span: { memory, offset: 0, bytes } };
  }

  bytes({ memory, offset, bytes }: Span<Memory>): Uint8Array {
    if (memory instanceof ManagedMemory) return new Uint8Array(memory.buffer, offset, bytes);
    return new Uint8Array(this.#context!.heap.bytes.buffer, memory.address + offset, bytes);
  }

  protected geometryOf({ lanes }: Build): Geometry {
    return lanes.geometry;
  }

  protected run(build: Build, launch: Phase<Memory>, cancellation: Cancellation): Awaitable<void> {
    const { heap, pool, threads } = this.#context!;
    const work = (): Awaitable<void> =>
      cancellation.requested ? undefined : pool.run(build.jobFor(launch, threads), cancellation);
    return usesManagedMemory(launch) ? withMigration(work, new Migration(heap, launch)) : inSlice(work);
  }
}

function ignore(): void {}

async function withMigration(work: () => Awaitable<void>, migration: Migration): Promise<void> {
  let timer: ReturnType<typeof setInterval> | undefined;
  try {
    await migration.moveIn();
    const running = inSlice(work);
    if (running) timer = setInterval(() => inSlice(() => timer && migration.refresh()), REFRESH_MILLISECONDS);
    await running;
  } finally {
    clearInterval(timer);
    timer = undefined;
    await migration.moveBack();
  }
}
