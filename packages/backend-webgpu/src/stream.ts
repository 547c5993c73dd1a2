import type { Dim3, OffloadError } from "@offload-ts/core/plugin";
import { BINDING_ALIGNMENT, MAP_MODE, roundUp, USAGE } from "./constants.ts";
import type { Device, ErrorScope } from "./device.ts";
import { type ErrorSink, Memory } from "./memory/memory.ts";
import { StatusBuffer } from "./status-buffer.ts";
import { PassTimer, type Timing } from "./timestamps.ts";

/** The parameters of one submit. It is also the largest uniform binding that every device has. */
export const PARAM_BYTES = 65536;

interface Readback {
  readonly staging: Memory;
  readonly bytes: number;
  /** The buffer is good during the call only. */
  readonly consume: (data: ArrayBuffer) => void;
}

/**
 * One queue's work. It is gathered in one command buffer, and dispatches in one pass, until an event is recorded. All
 * streams submit to the device's one queue, which runs in order, so an event is never waited for on the device.
 */
export class Stream implements ErrorSink {
  readonly device: Device;
  readonly status: StatusBuffer;
  /** A dispatch finds its parameter block at a dynamic offset in this. */
  readonly params: Memory;
  /** There is one from the first timed event on, if the device has timestamps. */
  timer: PassTimer | undefined;
  #scratch: Memory | undefined;
  #encoder: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #pipeline: GPUComputePipeline | undefined;
  #group: GPUBindGroup | undefined;
  readonly #words = new Uint32Array(PARAM_BYTES / 4);
  /** In words: the last block, and the start of the next. */
  #block = 0;
  #free = 0;
  readonly #offsets = [0];
  /** Those of `dispatchAt`, whose groups are never those of `dispatch`. */
  readonly #ownOffsets = [0];
  #scopes: ErrorScope[] = [];
  #readbacks: Readback[] = [];
  readonly #spent: Memory[] = [];
  #isUsed = false;
  #lastEvent: ErrorScope = Promise.resolve(undefined);

  constructor(device: Device) {
    this.device = device;
    this.params = new Memory(device, PARAM_BYTES, USAGE.UNIFORM | USAGE.COPY_DST);
    this.status = new StatusBuffer(this);
  }

  destroy(): void {
    for (const memory of [this.params, this.status.memory, this.#scratch]) memory?.free();
    this.timer?.destroy();
  }

  expect(scope: ErrorScope): void {
    this.#isUsed = true;
    this.#scopes.push(scope);
  }

  /** An error in the calls that `work` makes fails the next event. */
  watch<T>(what: string, work: (gpu: GPUDevice) => T): T {
    const [result, scope] = this.device.watch(what, work);
    this.expect(scope);
    return result;
  }

  /** Memory that is good until the next call of this. */
  scratch(bytes: number): Memory {
    if (this.#scratch !== undefined && this.#scratch.bytes >= bytes) return this.#scratch;
    const larger = new Memory(this.device, bytes);
    if (this.#scratch !== undefined) this.freeAfterSubmit(this.#scratch);
    this.#scratch = larger;
    return larger;
  }

  /** Encoded work may still name it. */
  freeAfterSubmit(memory: Memory): void {
    if (this.#encoder === undefined) memory.free();
    else this.#spent.push(memory);
  }

  /** For anything but a dispatch. */
  encoder(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = this.#pipeline = this.#group = undefined;
    this.#encoder ??= this.device.gpu.createCommandEncoder();
    return this.#encoder;
  }

  /** Offsets and the length are multiples of 4, and the two buffers differ. */
  copy(to: Memory, toOffset: number, from: Memory, fromOffset: number, bytes: number): void {
    this.encoder().copyBufferToBuffer(from.buffer(this), fromOffset, to.buffer(this), toOffset, bytes);
  }

  /** With `block`, the group's one dynamic offset leads to a copy of it. Each call to WebGPU counts, so none is repeated. */
  dispatch(pipeline: GPUComputePipeline, group: GPUBindGroup, block: Uint32Array | undefined, teams: Dim3): void {
    const moved = block !== undefined && this.#place(block);
    this.#pass ??= this.encoder().beginComputePass(this.timer?.nextPass());
    const pass = this.#pass;
    if (pipeline !== this.#pipeline) pass.setPipeline(pipeline);
    if (block === undefined) pass.setBindGroup(0, group);
    else if (moved || group !== this.#group) pass.setBindGroup(0, group, this.#offsets);
    this.#pipeline = pipeline;
    this.#group = group;
    pass.dispatchWorkgroups(teams[0], teams[1], teams[2]);
  }

  /** For groups that are made for one launch, and have no parameter blocks. */
  dispatchGroups(pipeline: GPUComputePipeline, [first, ...later]: readonly GPUBindGroup[], teams: Dim3): void {
    this.#pass ??= this.encoder().beginComputePass(this.timer?.nextPass());
    for (const [at, group] of later.entries()) this.#pass.setBindGroup(at + 1, group);
    this.dispatch(pipeline, first!, undefined, teams);
  }

  /** For a group that is bound to parameter blocks of its own. */
  dispatchAt(pipeline: GPUComputePipeline, group: GPUBindGroup, offset: number, teams: Dim3): void {
    this.#pass ??= this.encoder().beginComputePass(this.timer?.nextPass());
    const pass = this.#pass;
    if (pipeline !== this.#pipeline) pass.setPipeline(pipeline);
    if (group !== this.#group || offset !== this.#ownOffsets[0]) {
      this.#ownOffsets[0] = offset;
      pass.setBindGroup(0, group, this.#ownOffsets);
    }
    this.#pipeline = pipeline;
    this.#group = group;
    pass.dispatchWorkgroups(teams[0], teams[1], teams[2]);
  }

  /** Calls `consume` before the next event settles, unless something before it fails. */
  read(from: Memory, offset: number, bytes: number, consume: Readback["consume"]): void {
    const staging = this.device.downloads.take(this.device, bytes);
    this.copy(staging, 0, from, offset, bytes);
    this.#readbacks.push({ staging, bytes, consume });
  }

  submit(): void {
    if (this.#encoder === undefined) return;
    const encoder = this.encoder();
    const words = this.#free;
    const params = words > 0 ? this.params.buffer(this) : undefined;
    this.#encoder = undefined;
    this.#block = this.#free = 0;
    this.watch("Submitting work", ({ queue }) => {
      if (params !== undefined) queue.writeBuffer(params, 0, this.#words, 0, words);
      queue.submit([encoder.finish()]);
    });
    for (const memory of this.#spent.splice(0)) memory.free();
  }

  /** The time of the launches since the last call, which the event that must follow fills in. */
  stopTimer(): Timing | undefined {
    if (this.device.isReady && this.device.gpu.features.has("timestamp-query")) this.timer ??= new PassTimer(this);
    return this.timer?.stop();
  }

  /** An event: it settles when the work so far is complete and has made its reports, with the first error if any. */
  record(): ErrorScope {
    if (!this.#isUsed && this.#encoder === undefined) return this.#lastEvent.then(() => undefined);
    // Mapping is the only wait that fails when the device is lost, so every event reads something.
    if (this.status.hasReports || this.#readbacks.length === 0) this.status.collect();
    this.submit();
    const readbacks = this.#readbacks;
    const maps = this.watch("Reading results", () =>
      readbacks.map(({ staging, bytes }) => this.device.map(staging.buffer(this), MAP_MODE.READ, bytes)),
    );
    this.#lastEvent = this.#complete(this.#lastEvent, this.#scopes, Promise.allSettled(maps), readbacks);
    this.#scopes = [];
    this.#readbacks = [];
    this.#isUsed = false;
    return this.#lastEvent;
  }

  /** Settles when the work so far is complete. Its error, if any, is left for the next event. */
  async drain(): Promise<void> {
    const scope = this.record();
    this.expect(scope);
    await scope;
  }

  async #complete(
    previous: ErrorScope,
    scopes: readonly ErrorScope[],
    maps: Promise<PromiseSettledResult<undefined>[]>,
    readbacks: readonly Readback[],
  ): Promise<OffloadError | undefined> {
    const refusal = (await maps).find((outcome) => outcome.status === "rejected");
    let error = (await Promise.all(scopes)).find((scope) => scope !== undefined);
    if (refusal !== undefined && error?.code !== "OUT_OF_MEMORY") {
      const cause = await this.device.explain("Reading results", refusal.reason);
      error = cause.code === "DEVICE_LOST" ? cause : (error ?? cause);
    }
    await previous;
    for (const { staging, bytes, consume } of readbacks) {
      try {
        if (error === undefined) consume(staging.buffer(this).getMappedRange(0, bytes));
      } catch (cause) {
        error = await this.device.explain("Reading results", cause);
      }
      if (error !== undefined) staging.free();
      else staging.buffer(this).unmap();
      this.device.downloads.give(staging);
    }
    return error;
  }

  /** Returns whether the block is at another offset than the last. */
  #place(block: Uint32Array): boolean {
    const words = this.#words;
    let same = this.#free - this.#block >= block.length;
    for (let at = 0; same && at < block.length; at++) same = words[this.#block + at] === block[at];
    if (same) return false;
    if (this.#free + block.length > words.length) this.submit();
    this.#block = this.#free;
    this.#free += roundUp(block.length, BINDING_ALIGNMENT / 4);
    words.set(block, this.#block);
    this.#offsets[0] = 4 * this.#block;
    return true;
  }
}
