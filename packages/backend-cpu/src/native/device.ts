import { Builtins } from "@offload-ts/backend-kit/builtins";
import { ENTRY, generateC, targetOf } from "@offload-ts/codegen/c";
import { outlineOf } from "@offload-ts/compiler/ir";
import type { Geometry, LaneFacts, Layout } from "@offload-ts/compiler/lanes";
import { allowManyListeners } from "@offload-ts/core/listeners";
import type { Awaitable, GraphNode, Image, Program, Span } from "@offload-ts/core/plugin";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Cancellation } from "../cancellation.ts";
import { CpuDevice } from "../device.ts";
import { addMemoryPressure, allocate } from "../memory.ts";
import { Module } from "../module.ts";
import type { Phase } from "../phases.ts";
import { inSlice } from "../time-slice.ts";
import { type Addon, cStrings } from "./addon.ts";
import { Graph } from "./graph.ts";
import { Job, type Memory, type Variant } from "./job.ts";
import type { Toolchain } from "./toolchain.ts";

const ALIGNMENT = 256;

/** The kernel's loops are vectorised already. These spellings are the ones that both gcc and clang take. */
const AT_FULL_EFFORT = ["-fno-tree-vectorize", "-ftree-slp-vectorize", "-funswitch-loops"];

/** Without the second, gcc leaves the upper halves of the vector registers dirty, which slows the caller's own code. */
const AT_LOW_EFFORT = ["-O1", "-fexpensive-optimizations"];

/**
 * The time to optimise a kernel grows faster than its length, so a long one gets less. So does one whose nest the lane
 * passes have blocked or interchanged, which leaves the compiler little to find.
 */
function flagsFor(source: string, { geometry }: LaneFacts): string[] {
  const lines = source.split("\n").length;
  const isScheduled = geometry.inPanels || geometry.isInterchanged;
  const effort = lines > 50_000 ? ["-O0"] : lines > 6000 || isScheduled ? AT_LOW_EFFORT : AT_FULL_EFFORT;
  return [...effort, "-lm"];
}

export class NativeDevice extends CpuDevice<Memory, Variant> {
  readonly #toolchain: Toolchain;
  readonly #addon: Addon;
  readonly #threads: number;
  readonly #builtins = new Builtins(async (program) => this.load({ format: "ir", data: program }));
  #allocatedBytes = 0;

  constructor(toolchain: Toolchain, addon: Addon, threads: number) {
    super();
    this.#toolchain = toolchain;
    this.#addon = addon;
    this.#threads = threads;
    // Every build listens to it.
    allowManyListeners(this.interruption);
    addon.setLimit(threads);
  }

  load(image: Image): Module<Variant> {
    const program = image.data as Program;
    return new Module(outlineOf(program), targetOf(this.#addon.isa), (layout) => this.#build(program, layout));
  }

  unload(module: Module<Variant>): void {
    module.dispose(({ library }) => this.#addon.dlclose(library));
  }

  async #build(program: Program, layout: Layout): Promise<Variant> {
    const addon = this.#addon;
    const signal = this.interruption;
    const { lanes: kernel, source } = await generateC(signal, program, addon.isa, layout);
    const open = (path: string): number => addon.dlopen(cStrings(path));
    try {
      const library = await this.#toolchain.build(source, flagsFor(source, kernel), open, { addon, signal });
      return { kernel, library, entry: addon.dlsym(library, cStrings(ENTRY)) };
    } catch (cause) {
      signal.throwIfAborted();
      // By this code, core hands the kernel to cpu:wasm.
      throw new OffloadError("UNSUPPORTED", (cause as Error).message, { cause });
    }
  }

  alloc(bytes: number): Memory {
    const buffer = allocate(ArrayBuffer, bytes + ALIGNMENT);
    this.#allocatedBytes += bytes;
    const base = this.#addon.addressOf(new Uint8Array(buffer, 0, 1));
    const start = ALIGNMENT - (base % ALIGNMENT);
    return { buffer, start, address: base + start };
  }

  /** The collector frees the buffer. */
  free(): void {}

  bytes({ memory, offset, bytes }: Span<Memory>): Uint8Array {
    return new Uint8Array(memory.buffer, memory.start + offset, bytes);
  }

  protected geometryOf({ kernel }: Variant): Geometry {
    return kernel.geometry;
  }

  protected run(variant: Variant, launch: Phase<Memory>, cancellation: Cancellation): Awaitable<void> {
    return inSlice(() => new Job(this.#addon, variant, launch, cancellation).run(this.#threads));
  }

  override createGraph(nodes: readonly GraphNode<Memory, Module<Variant>>[]): Promise<Graph> {
    const alloc = (bytes: number): Memory => this.alloc(bytes);
    return Graph.create({ addon: this.#addon, threads: this.#threads, builtins: this.#builtins, alloc }, nodes);
  }

  /** The pool belongs to the process, and its idle threads sleep. */
  stop(): void {
    this.interrupt();
    this.#builtins.unloadAll((module) => this.unload(module));
    addMemoryPressure(this.#allocatedBytes);
  }
}
