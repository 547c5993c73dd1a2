import { emitC, targetOf } from "@offload-ts/codegen/c";
import type { KernelIR } from "@offload-ts/compiler/ir";
import {
  type LaneKernel,
  type Layout,
  layoutOf,
  newPartials,
  planLaunch,
  type Target,
  vectorise,
} from "@offload-ts/compiler/lanes";
import {
  type Awaitable,
  type Image,
  type Launch,
  OffloadError,
  type Program,
  type Span,
} from "@offload-ts/core/plugin";
import type { CpuDevice } from "../device.ts";
import type { Library, Pool } from "./pool.ts";
import type { Toolchain } from "./toolchain.ts";

/** An ordinary buffer, so that it goes with the thread that made it. The allocation starts at `start`. */
interface Memory {
  readonly buffer: ArrayBuffer;
  readonly start: number;
  readonly address: number;
}

interface Variant {
  readonly kernel: LaneKernel;
  readonly library: Library;
}

interface Module {
  readonly ir: KernelIR;
  readonly variants: Map<Layout, Awaitable<Variant>>;
}

const ALIGNMENT = 256;
/** Launches that finish at once never reach the event loop, so a long run of them has to make way for it. */
const MAX_TURN_MILLISECONDS = 10;

/** The kernel's loops are vectorised already. These spellings are the ones that both gcc and clang take. */
const AT_FULL_EFFORT = ["-fno-tree-vectorize", "-ftree-slp-vectorize", "-funswitch-loops"];

/** The time to optimise a kernel grows faster than its length, so a long one gets less. */
function flagsFor(source: string): string[] {
  const lines = source.split("\n").length;
  const effort = lines > 50_000 ? ["-O0"] : lines > 6000 ? ["-O1"] : AT_FULL_EFFORT;
  return [...effort, "-lm"];
}

export class NativeDevice implements CpuDevice<Memory, Module> {
  private readonly toolchain: Toolchain;
  private readonly pool: Pool;
  private readonly target: Target;
  /** When the first launch of this turn of the event loop started. */
  private turnStart: number | undefined;

  constructor(toolchain: Toolchain, pool: Pool) {
    this.toolchain = toolchain;
    this.pool = pool;
    this.target = targetOf(pool.isa);
  }

  async load(image: Image): Promise<Module> {
    const module: Module = { ir: (image.data as Program).ir as KernelIR, variants: new Map() };
    await this.variant(module, "rows");
    return module;
  }

  unload(module: Module): void {
    for (const variant of module.variants.values()) if ("library" in variant) this.pool.unload(variant.library);
  }

  private variant({ ir, variants }: Module, layout: Layout): Awaitable<Variant> {
    const build = async (): Promise<Variant> => {
      const kernel = vectorise(ir, this.target, layout);
      const source = emitC(kernel, this.pool.isa);
      return { kernel, library: await this.toolchain.build(source, flagsFor(source), (path) => this.pool.load(path)) };
    };
    if (!variants.has(layout)) {
      const building = build();
      variants.set(layout, building);
      building.then(
        (variant) => variants.set(layout, variant),
        () => variants.delete(layout),
      );
    }
    return variants.get(layout)!;
  }

  alloc(bytes: number): Memory {
    let buffer: ArrayBuffer;
    try {
      buffer = new ArrayBuffer(bytes + ALIGNMENT);
    } catch (cause) {
      throw new OffloadError("OUT_OF_MEMORY", `The system could not allocate ${bytes} bytes.`, { cause });
    }
    const base = this.pool.addressOf(new Uint8Array(buffer, 0, 1));
    const start = ALIGNMENT - (base % ALIGNMENT);
    return { buffer, start, address: base + start };
  }

  /** The collector frees the buffer. */
  free(): void {}

  bytes({ memory, offset, bytes }: Span<Memory>): Uint8Array {
    return new Uint8Array(memory.buffer, memory.start + offset, bytes);
  }

  launch(module: Module, launch: Launch<Memory>): Awaitable<void> {
    const variant = this.variant(module, layoutOf(module.ir, this.target, launch));
    if ("library" in variant && !this.turnIsOver()) return this.run(variant, launch);
    return new Promise((resume) => setImmediate(resume)).then(async () => this.run(await variant, launch));
  }

  private turnIsOver(): boolean {
    if (this.turnStart !== undefined) return performance.now() - this.turnStart > MAX_TURN_MILLISECONDS;
    this.turnStart = performance.now();
    setImmediate(() => {
      this.turnStart = undefined;
    });
    return false;
  }

  private run({ kernel, library }: Variant, launch: Launch<Memory>): Awaitable<void> {
    const addresses = launch.args.map((arg, at) => {
      if (typeof arg !== "object" || arg.length === 0 || launch.entry.access[at] === "none") return 0;
      if (arg.span) return arg.span.memory.address + arg.span.offset;
      return this.pool.addressOf(stillAttached(arg.host!, arg.length, launch.entry.params[at]!.name));
    });
    const plan = planLaunch(kernel, launch, (param) => addresses[param]!);
    const partials = newPartials(kernel, plan.chunks);
    addresses.unshift(...partials.map((list) => this.pool.addressOf(list)));
    const finish = (complete: boolean): void => {
      if (complete && partials.length > 0) launch.report.partials(partials);
    };
    const outcome = this.pool.run({ library, kernel, plan, addresses, launch });
    return typeof outcome === "boolean" ? finish(outcome) : outcome.then(finish);
  }

  /** The pool belongs to the JavaScript thread, and its idle threads sleep. */
  stop(): void {}
}

/** A launch may wait its turn for a long time, and its checks were proved against the length that it was given. */
function stillAttached<T extends { readonly length: number }>(array: T, length: number, name: string): T {
  if (array.length === length) return array;
  throw new OffloadError(
    "ARGUMENT",
    `The buffer of ${name} was detached before its launch ran. Transfer it only afterwards.`,
  );
}
