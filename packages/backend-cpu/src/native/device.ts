import { setMaxListeners } from "node:events";
import { ENTRY, generateC, targetOf } from "@offload-ts/codegen/c";
import { type KernelIR, outlineOf } from "@offload-ts/compiler/ir";
import { type Layout, layoutOf, type Target } from "@offload-ts/compiler/lanes";
import {
  type Awaitable,
  type Image,
  type Launch,
  OffloadError,
  type Program,
  type Span,
} from "@offload-ts/core/plugin";
import { Cancellation } from "../abort.ts";
import type { CpuDevice } from "../device.ts";
import { addMemoryPressure } from "../memory-pressure.ts";
import { inSlice } from "../time-slice.ts";
import { Variants } from "../variants.ts";
import { type Addon, cStrings } from "./addon.ts";
import { Job, type Memory, type Variant } from "./job.ts";
import type { Toolchain } from "./toolchain.ts";

interface Module {
  readonly outline: Pick<KernelIR, "threads" | "rank">;
  readonly variants: Variants<Variant>;
}

const ALIGNMENT = 256;

/** The kernel's loops are vectorised already. These spellings are the ones that both gcc and clang take. */
const AT_FULL_EFFORT = ["-fno-tree-vectorize", "-ftree-slp-vectorize", "-funswitch-loops"];

/** The time to optimise a kernel grows faster than its length, so a long one gets less. */
function flagsFor(source: string): string[] {
  const lines = source.split("\n").length;
  const effort = lines > 50_000 ? ["-O0"] : lines > 6000 ? ["-O1"] : AT_FULL_EFFORT;
  return [...effort, "-lm"];
}

export class NativeDevice implements CpuDevice<Memory, Module> {
  readonly #toolchain: Toolchain;
  readonly #addon: Addon;
  readonly #threads: number;
  readonly #target: Target;
  readonly #interruption = new AbortController();
  #allocatedBytes = 0;

  constructor(toolchain: Toolchain, addon: Addon, threads: number) {
    this.#toolchain = toolchain;
    this.#addon = addon;
    this.#threads = threads;
    this.#target = targetOf(addon.isa);
    // Every build listens to it.
    setMaxListeners(0, this.#interruption.signal);
    addon.setLimit(threads);
  }

  async load(image: Image): Promise<Module> {
    const program = image.data as Program;
    const variants = new Variants((layout) => this.#build(program, layout));
    await variants.get("rows");
    return { outline: outlineOf(program), variants };
  }

  unload({ variants }: Module): void {
    variants.dispose(({ library }) => this.#addon.dlclose(library));
  }

  async #build(program: Program, layout: Layout): Promise<Variant> {
    const addon = this.#addon;
    const { signal } = this.#interruption;
    const { lanes: kernel, source } = await generateC(signal, program, addon.isa, layout);
    const open = (path: string): number => addon.dlopen(cStrings(path));
    try {
      const library = await this.#toolchain.build(source, flagsFor(source), open, { addon, signal });
      return { kernel, library, entry: addon.dlsym(library, cStrings(ENTRY)) };
    } catch (cause) {
      signal.throwIfAborted();
      // By this code, core hands the kernel to cpu:wasm.
      throw new OffloadError("UNSUPPORTED", (cause as Error).message, { cause });
    }
  }

  alloc(bytes: number): Memory {
    let buffer: ArrayBuffer;
    try {
      buffer = new ArrayBuffer(bytes + ALIGNMENT);
    } catch (cause) {
      throw new OffloadError("OUT_OF_MEMORY", `The system could not allocate ${bytes} bytes.`, { cause });
    }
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

  launch(module: Module, launch: Launch<Memory>): Awaitable<void> {
    const cancellation = new Cancellation(this.#interruption.signal, launch.signal);
    const run = (variant: Variant): Awaitable<void> =>
      inSlice(() => new Job(this.#addon, variant, launch, cancellation).run(this.#threads));
    const variant = module.variants.get(layoutOf(module.outline, this.#target, launch));
    return "then" in variant ? cancellation.race(variant).then((built) => built && run(built)) : run(variant);
  }

  interrupt(): void {
    this.#interruption.abort(new OffloadError("CLOSED", "The runtime was closed while the kernel was being compiled."));
  }

  /** The pool belongs to the process, and its idle threads sleep. */
  stop(): void {
    this.interrupt();
    addMemoryPressure(this.#allocatedBytes);
  }
}
