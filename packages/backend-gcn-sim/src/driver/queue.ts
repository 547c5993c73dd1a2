/** A user-mode queue and its packet processor. */
import {
  AMD_QUEUE,
  type Handle,
  PACKET_BYTES,
  PACKET_TYPE,
  QUEUE,
  STATUS,
  type Status,
} from "@offload-ts/backend-gcn/driver";
import { KernelFault, type Progress, type Region, Stream, type Task } from "@offload-ts/sim";
import { IllegalInstruction } from "../execute/illegal.ts";
import { GARBAGE_BYTE, PRIVATE_APERTURE, SHARED_APERTURE } from "../execute/wave.ts";
import { FAMILIES } from "../isa/families.ts";
import type { Agent } from "./agents.ts";
import { ticks } from "./attributes.ts";
import { barrierJob, type Job, KernelJob } from "./jobs.ts";
import { hasBarrierBit, readPacket, typeOf } from "./packets.ts";
import { fail, Refusal } from "./statuses.ts";
import type { System } from "./system.ts";

const AMD_QUEUE_BYTES = 256;
const TAKES_KERNELS = 1;

interface Submitted {
  /** As it was when the doorbell rang. */
  readonly bytes: Uint8Array;
  readonly waitsForEarlier: boolean;
  readonly job: Job;
  /** Turns to let pass first. */
  delay: number;
  startedAt: number;
}

export interface QueueOptions {
  readonly agent: Agent;
  readonly packets: number;
  readonly type: number;
  readonly onError: ((status: Status, queue: number) => void) | null;
}

function failingJob(refusal: Refusal): Job {
  return {
    completion: 0,
    run() {
      throw refusal;
    },
    dispose() {},
  };
}

/**
 * It takes the liberties that the specification gives it, so that a missing rule shows: a packet's slot is spoilt as
 * soon as the packet starts, and packets without the barrier bit run in reverse.
 */
export class Queue implements Task {
  readonly agent: Agent;
  readonly address: number;
  readonly doorbell: Handle;
  readIndex = 0;
  writeIndex = 0;
  profiling = false;
  /** One past the last index that the doorbell was rung for. */
  private announced = 0;
  private readonly waiting: Submitted[] = [];
  /** The newest is last. */
  private active: Submitted[] = [];
  private scheduled = false;
  private halted = false;
  private readonly stream = new Stream();
  private readonly regions: readonly Region[];
  /** Held here, since `view` lends them to the caller. */
  private readonly header: DataView;
  private readonly ring: Uint8Array;
  private readonly system: System;
  private readonly options: QueueOptions;

  constructor(system: System, options: QueueOptions) {
    const { agent, packets, type } = options;
    const header = system.memory.allocateOwn("pinned", "queue", AMD_QUEUE_BYTES, agent);
    const ring = system.memory.allocateOwn("pinned", "packet ring", packets * PACKET_BYTES, agent);
    this.system = system;
    this.options = options;
    this.agent = agent;
    this.address = header.address;
    this.regions = [header, ring];
    this.doorbell = system.signals.add({ value: 0, queue: this, times: undefined });
    this.ring = ring.slice(0, ring.bytes);
    for (let at = 0; at < ring.bytes; at += PACKET_BYTES) this.ring[at] = PACKET_TYPE.INVALID;
    this.header = new DataView(header.buffer!);
    this.header.setUint32(QUEUE.type, type, true);
    this.header.setUint32(QUEUE.features, TAKES_KERNELS, true);
    this.header.setBigUint64(QUEUE.base_address, BigInt(ring.address), true);
    this.header.setBigUint64(QUEUE.doorbell_signal, BigInt(this.doorbell), true);
    this.header.setUint32(QUEUE.size, packets, true);
    this.header.setBigUint64(QUEUE.id, BigInt(this.doorbell), true);
    this.header.setUint32(AMD_QUEUE.group_segment_aperture_base_hi, SHARED_APERTURE, true);
    this.header.setUint32(AMD_QUEUE.private_segment_aperture_base_hi, PRIVATE_APERTURE, true);
  }

  /** Only then does asking for the read index make it work, so that packets pile up as they do on hardware. */
  get isFilling(): boolean {
    return this.writeIndex - this.readIndex >= this.options.packets / 2;
  }

  /** The doorbell. */
  announce(index: number): void {
    if (this.halted || this.system.evicted.has(this.agent)) return;
    this.announced = Math.max(this.announced, index + 1);
    this.fetch();
    if (this.scheduled) return;
    this.scheduled = true;
    this.system.computer.machine.scheduler.submit(this.stream, this);
  }

  run(deadline: number): Progress {
    try {
      this.fetch();
      const launched = this.launch();
      const outcomes = [...this.active].reverse().map((entry) => this.advance(entry, deadline));
      if (this.active.length === 0 && this.readIndex === this.announced) {
        this.scheduled = false;
        return "done";
      }
      if (outcomes.includes("running") || outcomes.includes("done")) return "running";
      return outcomes.includes("stuck") ? "stuck" : launched ? "running" : "waiting";
    } catch (error) {
      this.failWith(error);
      return "done";
    }
  }

  deadlock(): void {
    const fault = this.kernels()[0]?.dispatch.stop(
      "deadlock",
      "every thread that can run spins, waiting for a change that nothing is left to make",
      "Lanes of a wavefront run in step, and a team may start only after another ends: neither can wait for the other.",
    );
    if (fault !== undefined) this.failWith(fault);
  }

  /** Stops the kernel that is running, if there is one. */
  interrupt(): void {
    const fault = this.kernels()[0]?.stop("it was interrupted");
    if (fault !== undefined) this.failWith(fault);
  }

  /** It runs nothing more, and no packet that it holds completes. */
  halt(): void {
    this.halted = true;
    for (const { job } of [...this.active.splice(0), ...this.waiting.splice(0)]) job.dispose();
    this.system.computer.machine.scheduler.cancel(this.stream);
  }

  destroy(): void {
    this.halt();
    this.system.signals.take(this.doorbell);
    for (const region of this.regions) this.system.memory.free(region);
  }

  private slot(index: number): Uint8Array {
    const start = (index % this.options.packets) * PACKET_BYTES;
    return this.ring.subarray(start, start + PACKET_BYTES);
  }

  private kernels(): KernelJob[] {
    return this.active.map(({ job }) => job).filter((job) => job instanceof KernelJob);
  }

  /** Another producer may have yet to store a header, so an invalid packet is waited for. */
  private fetch(): void {
    for (let index = this.readIndex + this.waiting.length; index < this.announced; index++) {
      const bytes = this.slot(index).slice();
      const packet = new DataView(bytes.buffer);
      if (typeOf(packet) === PACKET_TYPE.INVALID && index < this.writeIndex) return;
      const job = this.jobFor(index, bytes, packet);
      this.waiting.push({
        bytes,
        waitsForEarlier: hasBarrierBit(packet),
        job,
        delay: this.system.nextDelay(),
        startedAt: 0,
      });
      if (index >= this.writeIndex) return;
    }
  }

  private jobFor(index: number, bytes: Uint8Array, view: DataView): Job {
    try {
      if (index >= this.writeIndex)
        fail(STATUS.INVALID_PACKET_FORMAT, `the doorbell names packet ${index}, which nobody reserved`);
      if (index >= this.readIndex + this.options.packets) fail(STATUS.INVALID_PACKET_FORMAT, "the ring was overrun");
      const packet = readPacket(view, FAMILIES[this.agent.gpu!.target.processor].teamMemoryBytes);
      if (packet.type !== "dispatch") return barrierJob(this.system, packet);
      return new KernelJob(this.system, packet, { agent: this.agent, queueAddress: this.address, index, bytes });
    } catch (error) {
      if (error instanceof Refusal) return failingJob(error);
      throw error;
    }
  }

  /** Starts the packets that may start, and says whether there were any. Nothing passes a barrier packet. */
  private launch(): boolean {
    const before = this.readIndex;
    for (let next = this.waiting[0]; next !== undefined; next = this.waiting[0]) {
      const last = this.active.at(-1);
      if (last !== undefined && (next.waitsForEarlier || !(last.job instanceof KernelJob))) break;
      const slot = this.slot(this.readIndex);
      if (slot.some((byte, at) => byte !== next.bytes[at])) {
        fail(STATUS.INVALID_PACKET_FORMAT, `packet ${this.readIndex} was changed after its doorbell rang`);
      }
      slot.fill(GARBAGE_BYTE, 2).set([PACKET_TYPE.INVALID, 0]);
      this.readIndex++;
      next.startedAt = ticks();
      this.active.push(this.waiting.shift()!);
    }
    return this.readIndex > before;
  }

  private advance(entry: Submitted, deadline: number): Progress {
    if (entry.delay-- > 0) return "running";
    const { job, startedAt } = entry;
    const progress = job.run(deadline);
    if (progress !== "done") return progress;
    this.active = this.active.filter((other) => other !== entry);
    job.dispose();
    if (job.completion !== 0) this.system.complete(job.completion, this.profiling ? [startedAt, ticks()] : undefined);
    return "done";
  }

  private failWith(error: unknown): void {
    const address = this.kernels().findLast(({ dispatch }) => dispatch.failed)?.dispatch.memory.lastAddress;
    this.halt();
    const { status, message } = asRefusal(error, address !== undefined);
    if (status === STATUS.MEMORY_FAULT) this.system.memoryFault(this.agent, address ?? 0, message);
    else
      this.system.queueError(
        status,
        message,
        this.options.onError && (() => this.options.onError!(status, this.address)),
      );
  }
}

function asRefusal(error: unknown, inGlobalMemory: boolean): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof IllegalInstruction) return new Refusal(STATUS.ILLEGAL_INSTRUCTION, error.message);
  // A fault of the simulator's own must not escape from a timer and end the process.
  if (!(error instanceof KernelFault))
    return new Refusal(STATUS.FATAL, `the simulator failed: ${(error as Error).stack}`);
  const { kind } = error.finding;
  const access = kind === "out-of-bounds" || kind === "after-free";
  if (access && inGlobalMemory) return new Refusal(STATUS.MEMORY_FAULT, error.message);
  return new Refusal(
    access || kind === "misaligned" ? STATUS.MEMORY_APERTURE_VIOLATION : STATUS.EXCEPTION,
    error.message,
  );
}
