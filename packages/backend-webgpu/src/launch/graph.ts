/**
 * WebGPU has no command buffer that can be submitted twice. So a graph keeps all else ready (pipelines, bind groups and a
 * buffer of parameter blocks), and its replays are encoded into one pass of one submission.
 */
import { readFault } from "@offload-ts/backend-kit";
import { lower, type Step } from "@offload-ts/backend-kit/builtins";
import { STATUS } from "@offload-ts/codegen/wgsl/signature";
import { type GraphNode, type Launch, OffloadError } from "@offload-ts/core/plugin";
import { BINDING_ALIGNMENT, roundUp, USAGE } from "../constants.ts";
import type { Device } from "../device.ts";
import { Memory } from "../memory/memory.ts";
import { STATUS_USAGE } from "../status-buffer.ts";
import type { Stream } from "../stream.ts";
import { builtinsOf, type Compile, FINISHER } from "./builtins.ts";
import { type Channel, GeneratedModule, type Recorded } from "./generated.ts";

interface Dispatch extends Recorded, Step<Memory, GeneratedModule> {
  /** Of its parameter block, in bytes. */
  readonly offset: number;
}

/** It has a status buffer of its own, since its bind groups are fixed and it may go to any stream. */
export class Graph {
  readonly #channel: Channel;
  readonly #words: Uint32Array<ArrayBuffer>;
  readonly #dispatches: Dispatch[] = [];
  readonly #seeded: readonly number[];
  readonly #canFault: boolean;
  /** The buffer that has the blocks. */
  #uploadedTo: number | undefined;

  /** Equal blocks share an offset, which saves a call for each. */
  private constructor(status: Memory, steps: readonly (Recorded & Step<Memory, GeneratedModule>)[]) {
    const offsets = new Map<string, number>();
    const blocks = steps.map((step, position) => step.block(step.launch, position + 1).slice());
    let bytes = 0;
    for (const [position, step] of steps.entries()) {
      const key = step.nextArgs === undefined ? blocks[position]!.join() : `seeded ${position}`;
      if (!offsets.has(key)) {
        offsets.set(key, bytes);
        bytes += roundUp(blocks[position]!.byteLength + 1, BINDING_ALIGNMENT);
      }
      this.#dispatches.push({ offset: offsets.get(key)!, ...step });
    }
    this.#words = new Uint32Array(bytes / 4);
    for (const [position, { offset }] of this.#dispatches.entries()) this.#words.set(blocks[position]!, offset / 4);
    this.#channel = { status, params: new Memory(status.device, bytes, USAGE.UNIFORM | USAGE.COPY_DST) };
    this.#seeded = steps.flatMap(({ nextArgs }, position) => (nextArgs === undefined ? [] : position));
    this.#canFault = steps.some(({ launch }) => launch.entry.program?.canFault);
  }

  static async create(device: Device, compile: Compile, nodes: readonly GraphNode<Memory>[]): Promise<Graph> {
    const lowered = await lower(nodes as readonly GraphNode<Memory, GeneratedModule>[], {
      builtins: builtinsOf(device, compile),
      arrayBytes: device.limits.maxStorageBufferBindingSize,
      finisher: FINISHER,
      partialsOf({ module, launch }) {
        if (module instanceof GeneratedModule) return module.partialsOf(launch.range);
        throw new OffloadError("UNSUPPORTED", `"${launch.entry.name}" is WGSL from elsewhere`);
      },
    });
    // The array of reports must have room for one word.
    const status = new Memory(device, 4 * STATUS.reports + Math.max(lowered.partialBytes, 4), STATUS_USAGE);
    const steps = [];
    for (const step of lowered.steps({ memory: status, offset: 0, bytes: status.bytes }, STATUS.reports)) {
      steps.push({ ...step, ...(await step.module.record(step.launch)) });
    }
    return new Graph(status, steps);
  }

  replay(times: number, signal: AbortSignal | undefined, stream: Stream): void {
    // Only a launch by itself can be cut into slices, between which it may be stopped.
    if (signal !== undefined) throw new OffloadError("UNSUPPORTED", "a submission cannot be stopped");
    const dispatches = this.#dispatches;
    if (stream.device.isStopped(dispatches[0]!.launch)) return;
    const { status, params } = this.#channel;
    if (this.#uploadedTo !== params.id) this.#upload(stream, 0, this.#words);
    this.#uploadedTo = params.id;
    const groups = dispatches.map(({ group }) => group(stream, this.#channel));
    for (let time = 0; time < times; time++) {
      if (this.#seeded.length > 0) this.#reseed(stream);
      for (let at = 0; at < dispatches.length; at++) {
        const { pipeline, offset, teams } = dispatches[at]!;
        stream.dispatchAt(pipeline, groups[at]!, offset, teams);
      }
    }
    if (this.#canFault) stream.read(status, 0, 4 * STATUS.reports, (data) => this.#reportFault(new Uint32Array(data)));
  }

  destroy(): void {
    this.#channel.status.free();
    this.#channel.params.free();
  }

  /** An upload goes ahead of all that is not submitted yet, so each replay with new seeds is a submission. */
  #reseed(stream: Stream): void {
    stream.submit();
    for (const position of this.#seeded) {
      const { launch, nextArgs, block, offset } = this.#dispatches[position]!;
      const next: Launch<Memory> = { ...launch, args: nextArgs!() };
      this.#upload(stream, offset, block(next, position + 1));
    }
  }

  #upload(stream: Stream, offset: number, words: Uint32Array): void {
    const buffer = this.#channel.params.buffer(stream);
    stream.watch("Uploading", ({ queue }) => queue.writeBuffer(buffer, offset, words as Uint32Array<ArrayBuffer>));
  }

  /** A dispatch's tag is its position plus one. */
  #reportFault(words: Uint32Array): void {
    if (words[STATUS.stopped] === 0) return;
    const tag = words[STATUS.tag]!;
    readFault(this.#dispatches[tag - 1]!.launch.report, words.subarray(STATUS.tag), tag);
  }
}
