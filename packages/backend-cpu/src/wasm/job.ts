import { FRAME, JOB, LOG_RECORDS } from "@offload-ts/codegen/wasm";
import { newPartials, type Plan } from "@offload-ts/compiler/lanes";
import { type ArrayArgument, type Launch, OffloadError } from "@offload-ts/core/plugin";
import type { Compiled } from "./code.ts";
import type { Block, Heap } from "./heap.ts";
import { FUEL, type Shareable } from "./worker.ts";

/** A kernel in one layout, ready to run. */
export interface Build extends Shareable, Compiled {
  readonly constants: Block | undefined;
  /** The module's export, instantiated for the calling thread. */
  readonly run: (frame: number, fuel: number) => number;
}

/** One launch as it lies in the heap: the job, its partials, and a frame for each thread that takes part. */
export class Job {
  readonly build: Build;
  readonly chunks: number;
  /** The frame that starts on the calling thread. */
  readonly frame: number;
  readonly #heap: Heap;
  readonly #launch: Launch<Block>;
  readonly #address: number;
  readonly #partials: number;
  readonly #blocks: Block[];
  readonly #frames: number[] = [];
  #failure: OffloadError | undefined;

  constructor(heap: Heap, build: Build, plan: Plan, launch: Launch<Block>) {
    const { params, frameBytes } = build.wasm;
    const lists = build.lanes.partials.length;
    const jobBytes = JOB.cells + 8 * (params.length + lists + plan.slots.length);
    const block = heap.alloc(frameBytes + jobBytes + 8 * lists * plan.chunks);
    const address = block.address + frameBytes;
    this.build = build;
    this.chunks = plan.chunks;
    this.frame = block.address;
    this.#heap = heap;
    this.#launch = launch;
    this.#address = address;
    this.#partials = address + jobBytes;
    this.#blocks = [block];

    this.#write(address + JOB.stopped, 0);
    this.#write(address + JOB.faultSite, 0);
    this.#write(address + JOB.nextChunk, 0);
    this.#write(address + JOB.chunks, plan.chunks);
    this.#write(address + JOB.constants, build.constants?.address ?? 0);
    let cell = address + JOB.cells;
    for (const param of params) {
      // Inactive lanes read element 0, so even an empty array needs an address.
      const { span } = launch.args[param] as ArrayArgument<Block>;
      this.#write(cell, span ? span.memory.address + span.offset : address);
      cell += 8;
    }
    for (let list = 0; list < lists; list++, cell += 8) this.#write(cell, this.#listAddress(list));
    for (const slot of plan.slots) {
      heap.view.setFloat64(cell, slot, true);
      cell += 8;
    }
    this.#prepare(this.frame);
  }

  /** A frame for one more thread; undefined if there is no room, and the launch must do without. */
  addFrame(): number | undefined {
    const block = this.#heap.tryAlloc(this.build.wasm.frameBytes);
    if (!block) return undefined;
    this.#blocks.push(block);
    this.#prepare(block.address);
    return block.address;
  }

  /** Works for a moment on the calling thread, and says whether its frame has more to do. */
  step(): boolean {
    try {
      return this.build.run(this.frame, FUEL) !== 0;
    } catch (cause) {
      if (cause instanceof WebAssembly.RuntimeError) this.trap();
      else
        this.fail(new OffloadError("DRIVER", `cpu:wasm could not run ${this.#launch.entry.name}: ${cause}`, { cause }));
      return false;
    }
  }

  /** The generated code traps only on an address outside the memory, which the checks rule out. */
  trap(): void {
    const message =
      `The kernel ${this.#launch.entry.name} reached outside the memory of cpu:wasm. ` +
      "Run it without `unchecked: true` to find the index.";
    this.fail(new OffloadError("BOUNDS", message));
  }

  /** Tells every thread to stop. */
  fail(error: OffloadError): void {
    this.#failure ??= error;
    Atomics.store(this.#heap.words, (this.#address + JOB.stopped) / 4, 1);
  }

  /** Reports the lines that the kernel has written so far. */
  printLogs(): void {
    const { log } = this.build.wasm;
    if (!log) return;
    for (const frame of this.#frames) {
      const written = this.#read(frame + FRAME.logWritten);
      for (let read = this.#read(frame + FRAME.logRead); read !== written; read = (read + 1) >>> 0) {
        const record = frame + log.offset + (read % LOG_RECORDS) * log.recordBytes;
        const words = new Uint32Array(this.#heap.bytes.buffer, record + 8, this.#read(record + 4));
        this.#launch.report.log(this.#read(record), words);
      }
      Atomics.store(this.#heap.words, (frame + FRAME.logRead) / 4, written);
    }
  }

  /** Reports the outcome and frees the job. No thread may be working on it. */
  finish(): void {
    const { report } = this.#launch;
    const address = this.#address;
    try {
      if (this.build.wasm.log) this.#finishLogs();
      if (this.#failure) throw this.#failure;
      const site = this.#read(address + JOB.faultSite);
      if (site > 0) report.fault(site - 1, this.#read(address + JOB.faultLow), this.#read(address + JOB.faultHigh));
      else if (this.build.lanes.partials.length > 0) this.#reportPartials();
    } finally {
      for (const block of this.#blocks) this.#heap.free(block);
    }
  }

  #finishLogs(): void {
    this.printLogs();
    const dropped = this.#frames.reduce((sum, frame) => sum + this.#read(frame + FRAME.logDropped), 0);
    if (dropped > 0) this.#launch.report.dropped(dropped);
  }

  #reportPartials(): void {
    const lists = newPartials(this.build.lanes, this.chunks);
    for (const [position, list] of lists.entries()) {
      const address = this.#listAddress(position);
      new Uint8Array(list.buffer).set(this.#heap.bytes.subarray(address, address + list.byteLength));
    }
    this.#launch.report.partials(lists);
  }

  #listAddress(list: number): number {
    return this.#partials + 8 * list * this.chunks;
  }

  #prepare(frame: number): void {
    this.#frames.push(frame);
    this.#write(frame + FRAME.job, this.#address);
    this.#write(frame + FRAME.resume, 0);
    this.#write(frame + FRAME.logWritten, 0);
    this.#write(frame + FRAME.logDropped, 0);
    this.#write(frame + FRAME.logRead, 0);
  }

  #read(address: number): number {
    return Atomics.load(this.#heap.words, address / 4) >>> 0;
  }

  #write(address: number, value: number): void {
    this.#heap.view.setUint32(address, value, true);
  }
}
