import { FRAME, JOB, LOG_RECORDS } from "@offload-ts/codegen/wasm";
import { newPartials, planLaunch } from "@offload-ts/compiler/lanes";
import { type ArrayArgument, OffloadError } from "@offload-ts/core/plugin";
import type { Phase } from "../phases.ts";
import type { Compiled } from "./code.ts";
import type { Block, Heap } from "./heap.ts";
import type { Memory } from "./managed.ts";
import { FUEL, type Shareable } from "./worker.ts";

/** A kernel in one layout, ready to run. */
export interface Build extends Shareable, Compiled {
  readonly constants: Block | undefined;
  /** The module's export, instantiated for the calling thread. */
  readonly run: (frame: number, fuel: number) => number;
  readonly jobFor: (launch: Phase<Memory>, threads: number) => Job;
}

/** One launch as it lies in the heap: the job, its partials, and a frame for each thread that takes part. */
export class Job {
  readonly build: Build;
  readonly chunks: number;
  /** The frame that starts on the calling thread. */
  readonly frame: number;
  readonly #heap: Heap;
  readonly #launch: Phase<Memory>;
  readonly #address: number;
  readonly #partials: number;
  /** Each starts with a frame. The first also holds the job. */
  readonly #blocks: Block[];
  #failure: { readonly error: unknown } | undefined;
  #cancelled = false;
  #finished = false;
  /** The frame whose log is read next. */
  #nextLog = 0;

  constructor(heap: Heap, build: Build, launch: Phase<Memory>, threads: number) {
    const { chunks, slots } = planLaunch(build.lanes, launch, undefined, Math.max(threads, 1));
    const { params, frameBytes } = build.wasm;
    const lists = build.lanes.partials.length;
    const jobBytes = JOB.cells + 8 * (params.length + lists + slots.length);
    const block = heap.alloc(frameBytes + jobBytes + 8 * lists * chunks);
    const address = block.address + frameBytes;
    this.build = build;
    this.chunks = chunks;
    this.frame = block.address;
    this.#heap = heap;
    this.#launch = launch;
    this.#address = address;
    this.#partials = address + jobBytes;
    this.#blocks = [block];

    this.#write(address + JOB.stopped, 0);
    this.#write(address + JOB.faultSite, 0);
    this.#write(address + JOB.nextChunk, 0);
    this.#write(address + JOB.chunks, chunks);
    this.#write(address + JOB.constants, build.constants?.address ?? 0);
    let cell = address + JOB.cells;
    for (const param of params) {
      // Inactive lanes read element 0, so even an empty array needs an address.
      const { span } = launch.args[param] as ArrayArgument<Memory>;
      this.#write(cell, span ? span.memory.address + span.offset : address);
      cell += 8;
    }
    for (let list = 0; list < lists; list++, cell += 8) this.#write(cell, this.#listAddress(list));
    for (const [list, { buffer }] of launch.earlier?.entries() ?? [])
      heap.bytes.set(new Uint8Array(buffer), this.#listAddress(list));
    const { doubles } = heap;
    for (let slot = 0; slot < slots.length; slot++) doubles[(cell >>> 3) + slot] = slots[slot]!;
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

  /** Runs `FUEL` instructions on the calling thread, and says whether its frame has more to do. */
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

  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#stop();
  }

  /** The job will finish with nothing to report. */
  cancel(): void {
    this.#cancelled = true;
    this.#stop();
  }

  /** Reports one line that the kernel has written, and says whether there was one. */
  printLine(): boolean {
    const { offset, recordBytes } = this.build.wasm.log!;
    for (let left = this.#cancelled ? 0 : this.#blocks.length; left > 0; left--) {
      const frame = this.#blocks[this.#nextLog++ % this.#blocks.length]!.address;
      const read = this.#read(frame + FRAME.logRead);
      if (read === this.#read(frame + FRAME.logWritten)) continue;
      const record = frame + offset + (read % LOG_RECORDS) * recordBytes;
      const words = new Uint32Array(this.#heap.bytes.buffer, record + 8, this.#read(record + 4));
      try {
        this.#launch.report.log(this.#read(record), words);
      } catch (error) {
        this.fail(error);
      }
      Atomics.store(this.#heap.words, (frame + FRAME.logRead) / 4, read + 1);
      return true;
    }
    return false;
  }

  /** Reports the outcome and frees the job. No thread may be working on it. */
  finish(): void {
    try {
      if (!this.#cancelled) this.#report();
    } finally {
      this.#finished = true;
      for (const block of this.#blocks) this.#heap.free(block);
    }
  }

  /** Tells every thread to stop, unless the job's memory is already another's. */
  #stop(): void {
    if (!this.#finished) Atomics.store(this.#heap.words, (this.#address + JOB.stopped) / 4, 1);
  }

  #report(): void {
    const { report } = this.#launch;
    const address = this.#address;
    if (this.build.wasm.log) {
      const dropped = this.#blocks.reduce((sum, block) => sum + this.#read(block.address + FRAME.logDropped), 0);
      if (dropped > 0) report.dropped(dropped);
    }
    if (this.#failure) throw this.#failure.error;
    const site = this.#read(address + JOB.faultSite);
    if (site > 0) report.fault(site - 1, this.#read(address + JOB.faultLow), this.#read(address + JOB.faultHigh));
    else if (this.build.lanes.partials.length > 0) this.#reportPartials();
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
    const { log, frameBytes } = this.build.wasm;
    // A team's arrays may be read before they are written, and must not show an earlier launch's data.
    if (this.#launch.threads) this.#heap.zero(frame + FRAME.scratch, (log?.offset ?? frameBytes) - FRAME.scratch);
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
    this.#heap.words[address >>> 2] = value;
  }
}
