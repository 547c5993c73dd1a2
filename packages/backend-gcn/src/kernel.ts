import { type Block, type GpuDispatch, type GpuKernel, storeInteger } from "@offload-ts/backend-kit/gpu";
import { type Dim3, OffloadError } from "@offload-ts/core/plugin";
import type { Device } from "./device.ts";
import type { Address } from "./driver/api.ts";
import type { HardwareQueue } from "./hardware-queue.ts";
import { suppliersOf } from "./hidden-arguments.ts";
import { type ArgumentMetadata, isLocalPointer, type KernelMetadata } from "./images/metadata.ts";
import { dispatchPacket, MAX_DISPATCH_THREADS, type Packet } from "./packets.ts";
import type { Stream } from "./stream.ts";

/** For each thread of a kernel whose calls recurse or are indirect, so that its compiler could not size its stack. */
const DYNAMIC_STACK_BYTES = 16384;

export interface Encoded {
  readonly packet: Packet;
  readonly kernargs: Block;
}

/** One entry of a loaded code object. */
export class Kernel implements GpuKernel {
  readonly maxThreads: number;
  readonly maxSharedBytes: number;
  readonly #device: Device;
  readonly #metadata: KernelMetadata;
  readonly #object: Address;
  readonly #name: string;
  readonly #suppliers: ReturnType<typeof suppliersOf>;
  readonly #locals: readonly ArgumentMetadata[];
  readonly #privateBytes: number;

  /** `name` is for messages. */
  constructor(device: Device, metadata: KernelMetadata, object: Address, name: string) {
    this.#locals = metadata[".args"].filter(isLocalPointer);
    const stackBytes = metadata[".uses_dynamic_stack"] ? DYNAMIC_STACK_BYTES : 0;
    this.#device = device;
    this.#metadata = metadata;
    this.#object = object;
    this.#name = name;
    this.#suppliers = suppliersOf(metadata, device.hasHostAtomics);
    this.#privateBytes = metadata[".private_segment_fixed_size"] + stackBytes;
    this.maxThreads = metadata[".max_flat_workgroup_size"];
    this.maxSharedBytes = device.found.teamMemoryBytes - metadata[".group_segment_fixed_size"];
  }

  residentTeams(threads: number): number {
    const { computeUnits, wavesPerUnit, waveSize } = this.#device.found;
    return computeUnits * Math.max(Math.floor(wavesPerUnit / Math.ceil(threads / waveSize)), 1);
  }

  dispatch(stream: Stream, teams: Dim3, threads: Dim3, sharedBytes: number, params: Uint8Array): void {
    const { packet, kernargs } = this.encode(stream.queue, { teams, threads, sharedBytes, params });
    stream.hold(kernargs);
    stream.dispatch([packet]);
  }

  /** The packet of a dispatch on this queue, and its kernel arguments, which the caller must release. */
  encode(queue: HardwareQueue, dispatch: Omit<GpuDispatch, "kernel">): Encoded {
    const { teams, threads, sharedBytes, params } = dispatch;
    this.checkGrid(teams, threads);
    const { kernargs, runtime, services } = this.#device;
    const privateBytes = this.#privateBytes;
    const { values, teamBytes } = this.#layOutTeamMemory(params, sharedBytes);
    const dynamicBytes = teamBytes - this.#metadata[".group_segment_fixed_size"];
    // A supplier may fail to allocate, so they come before the block.
    for (const [arg, supply] of this.#suppliers)
      values.push([arg, supply({ teams, threads, dynamicBytes, queue, services })]);
    const block = kernargs.take(this.#metadata[".kernarg_segment_size"]);
    block.bytes.fill(0).set(params);
    for (const [arg, value] of values) storeInteger(block.view, arg[".offset"], arg[".size"], value);
    runtime.debug?.(
      `hsa: dispatch ${this.#name}: teams ${teams.join("x")}, threads ${threads.join("x")}, ${teamBytes} bytes a team, ${privateBytes} a thread`,
    );
    const packet = dispatchPacket(this.#object, block.address, teams, threads, privateBytes, teamBytes);
    return { packet, kernargs: block };
  }

  checkGrid(teams: Dim3, threads: Dim3): void {
    const required = this.#metadata[".reqd_workgroup_size"];
    if (required?.some((extent, axis) => extent !== threads[axis])) {
      const problem = `teams of ${threads.join(" by ")} threads, but was built for just ${required.join(" by ")}`;
      throw new OffloadError("ARGUMENT", `"${this.#name}" was launched with ${problem}. Use such teams.`);
    }
    const total = threads[0] * threads[1] * threads[2] * teams[0] * teams[1] * teams[2];
    if (total > MAX_DISPATCH_THREADS) {
      const problem = `needs ${total} threads, and one dispatch on this GPU has at most ${MAX_DISPATCH_THREADS}`;
      throw new OffloadError("UNSUPPORTED", `"${this.#name}" ${problem}. Split the launch.`);
    }
  }

  /**
   * Places each local pointer after the kernel's own team memory, and `sharedBytes` after the last. Its parameter holds
   * its size, or 0 if it was left out.
   */
  #layOutTeamMemory(
    params: Uint8Array,
    sharedBytes: number,
  ): { values: [ArgumentMetadata, number][]; teamBytes: number } {
    const values: [ArgumentMetadata, number][] = [];
    let end = this.#metadata[".group_segment_fixed_size"];
    for (const arg of this.#locals) {
      const [offset, alignment] = [arg[".offset"], arg[".pointee_align"] || 1];
      const start = Math.ceil(end / alignment) * alignment;
      values.push([arg, start]);
      end = start + params.subarray(offset, offset + 4).reduceRight((high, byte) => high * 256 + byte, 0);
    }
    const [teamBytes, most] = [end + sharedBytes, this.#device.found.teamMemoryBytes];
    if (teamBytes <= most) return { values, teamBytes };
    const problem = `${teamBytes} bytes of team memory, with its local pointers, but a team has ${most}`;
    throw new OffloadError("ARGUMENT", `"${this.#name}" was launched with ${problem}. Ask for fewer.`);
  }
}
