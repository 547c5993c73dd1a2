import {
  EVENT_TYPE,
  type Handle,
  MEMORY_FAULT,
  STATUS,
  type Status,
  type SystemEvent,
} from "@offload-ts/backend-gcn/driver";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Faults, Machine } from "@offload-ts/sim";
import type { MachineFacts, SystemFacts } from "../description.ts";
import { type Agent, Topology } from "./agents.ts";
import type { Attributes } from "./attributes.ts";
import { CopyEngines } from "./copy-engines.ts";
import type { Executable } from "./executable.ts";
import { Handles } from "./handles.ts";
import { Memory } from "./memory.ts";
import type { Queue } from "./queue.ts";
import { statusName } from "./statuses.ts";

/** What all systems of one simulator share. */
export interface Computer {
  readonly facts: MachineFacts;
  readonly machine: Machine;
  readonly faults: Faults;
  /** Those whose runtime is initialised. */
  readonly running: Set<System>;
}

export interface Signal {
  value: number;
  /** The queue whose doorbell it is. */
  readonly queue: Queue | undefined;
  /** When the packet that last completed it started and ended. */
  times: readonly [number, number] | undefined;
}

/** The state behind one HSA runtime. */
export class System extends Topology {
  readonly computer: Computer;
  readonly facts: SystemFacts;
  readonly memory: Memory;
  readonly signals = new Handles<Signal>("signal", STATUS.INVALID_SIGNAL);
  readonly queues = new Handles<Queue>("queue", STATUS.INVALID_QUEUE);
  readonly readers = new Handles<Uint8Array>("code object reader", STATUS.INVALID_CODE_OBJECT_READER);
  readonly executables = new Handles<Executable>("executable", STATUS.INVALID_EXECUTABLE);
  readonly symbols = new Handles<Attributes>("symbol", STATUS.INVALID_EXECUTABLE_SYMBOL);
  readonly copies: CopyEngines;
  readonly eventHandlers: ((event: SystemEvent) => Status)[] = [];
  /** The GPUs that have faulted. The kernel's driver keeps this process's queues off them, also after a new `hsa_init`. */
  readonly evicted = new Set<Agent>();
  /** Why each status was last given. */
  readonly reasons = new Map<Status, string>();
  /** Set where the real runtime would have aborted the process. */
  aborted: OffloadError | undefined = undefined;
  private delaySeed = 1;

  constructor(computer: Computer, facts: SystemFacts, firstOrdinal: number) {
    super(facts, firstOrdinal);
    this.computer = computer;
    this.facts = facts;
    this.memory = new Memory(computer.machine, facts);
    this.copies = new CopyEngines(computer.machine.scheduler, (agent) => this.evicted.has(agent));
  }

  /** Zero to three turns, the same on every run, so that work that nothing orders does not run in order. */
  nextDelay(): number {
    this.delaySeed = Math.imul(this.delaySeed, 1664525) + 1013904223;
    return this.delaySeed >>> 30;
  }

  complete(handle: Handle, times: Signal["times"]): void {
    const signal = this.signals.get(handle);
    signal.value--;
    signal.times = times;
  }

  /** As on hardware, all of the agent's work stops. */
  memoryFault(agent: Agent, address: number, reason: string): void {
    this.evicted.add(agent);
    for (const queue of this.queues.values()) if (queue.agent === agent) queue.halt();
    this.copies.cancel((copy) => copy.request.gpus.includes(agent));
    this.reasons.set(STATUS.MEMORY_FAULT, reason);
    const reasons = reason.includes("is read-only") ? MEMORY_FAULT.READ_ONLY : MEMORY_FAULT.PAGE_NOT_PRESENT;
    const event = { type: EVENT_TYPE.MEMORY_FAULT_EVENT, agent: agent.handle, address, reasons };
    const answers = this.eventHandlers.map((handler) => handler(event));
    if (!answers.includes(STATUS.SUCCESS)) this.abort(STATUS.MEMORY_FAULT, reason);
  }

  queueError(status: Status, reason: string, notify: (() => void) | null): void {
    this.reasons.set(status, reason);
    if (notify === null) this.abort(status, reason);
    else notify();
  }

  shutDown(): void {
    for (const queue of this.queues.takeAll()) queue.destroy();
    for (const executable of this.executables.takeAll()) executable.destroy();
    this.copies.cancel(() => true);
    this.signals.takeAll();
    this.readers.takeAll();
    this.eventHandlers.length = 0;
    this.aborted = undefined;
    this.memory.freeAll();
  }

  private abort(status: Status, reason: string): void {
    const message = `Nothing handled ${statusName(status)}, so AMD's runtime would have aborted the process: ${reason}`;
    this.aborted ??= new OffloadError("DEVICE_LOST", message);
  }
}
