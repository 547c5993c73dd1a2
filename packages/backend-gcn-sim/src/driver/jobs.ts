/** What the packets in a queue do. */
import { type Handle, STATUS } from "@offload-ts/backend-gcn/driver";
import type { Dim3 } from "@offload-ts/core/plugin";
import type { KernelFault, Progress, Region } from "@offload-ts/sim";
import { Dispatch } from "../execute/dispatch.ts";
import type { Kernel } from "../execute/starter.ts";
import { type Agent, WAVES_PER_COMPUTE_UNIT } from "./agents.ts";
import { atomicProblem } from "./atomics.ts";
import { ARGUMENT_ALIGNMENT } from "./attributes.ts";
import type { BarrierPacket, DispatchPacket } from "./packets.ts";
import { fail, hex } from "./statuses.ts";
import type { System } from "./system.ts";

export interface Job {
  /** The signal to count down when it is done, or 0. */
  readonly completion: Handle;
  /** Throws a `Refusal`, a `KernelFault` or an `IllegalInstruction`. */
  run(deadline: number): Progress;
  /** Called once, however it ends. */
  dispose(): void;
}

export function barrierJob(system: System, { type, dependencies, completion }: BarrierPacket): Job {
  let left = dependencies;
  return {
    completion,
    run() {
      // A signal counts once it has been seen at 0, whatever it holds later.
      left = left.filter((handle) => system.signals.get(handle).value !== 0);
      return (type === "and" ? left.length === 0 : left.length < dependencies.length) ? "done" : "waiting";
    },
    dispose() {},
  };
}

/** Where a packet was submitted. */
export interface Slot {
  readonly agent: Agent;
  readonly queueAddress: number;
  readonly index: number;
  readonly bytes: Uint8Array;
}

export class KernelJob implements Job {
  readonly completion: Handle;
  readonly dispatch: Dispatch;
  private readonly system: System;
  private readonly agent: Agent;
  private readonly packet: DispatchPacket;
  private readonly kernel: Kernel;
  /** The kernel's own copy of its packet, since its slot in the ring is given back when it starts. */
  private readonly packetCopy: Region | undefined;
  private milliseconds: number | undefined;

  constructor(system: System, packet: DispatchPacket, { agent, queueAddress, index, bytes }: Slot) {
    this.system = system;
    this.agent = agent;
    this.packet = packet;
    this.completion = packet.completion;
    this.kernel = this.findKernel();
    const { descriptor } = this.kernel;
    if (packet.teamBytes < descriptor.teamBytes || packet.privateBytes < descriptor.privateBytes) {
      fail(
        STATUS.INVALID_ALLOCATION,
        `${this.kernel.name} needs ${descriptor.teamBytes} bytes of team memory and ${descriptor.privateBytes} of ` +
          `private memory, and its packet asks for ${packet.teamBytes} and ${packet.privateBytes}`,
      );
    }
    if (descriptor.userValues.includes("packet")) {
      this.packetCopy = system.memory.allocateOwn("constant", "dispatch packet", bytes.length, agent);
      this.packetCopy.slice(0, bytes.length).set(bytes);
    }
    const teamsAlong = (axis: 0 | 1 | 2): number => Math.ceil(packet.size[axis] / packet.threads[axis]);
    const teams: Dim3 = [teamsAlong(0), teamsAlong(1), teamsAlong(2)];
    this.dispatch = new Dispatch(
      system.computer.machine,
      {
        device: agent,
        reach: (region, offset, writes) => system.memory.reach(agent, region, offset, writes),
        atomicProblem: (region, name) => atomicProblem(agent.gpu!, region, name),
        residentWaves: agent.gpu!.computeUnits * WAVES_PER_COMPUTE_UNIT,
      },
      {
        ...packet,
        kernel: this.kernel,
        teams,
        packetAddress: this.packetCopy?.address ?? 0,
        queueAddress,
        dispatchId: index,
      },
    );
  }

  run(deadline: number): Progress {
    const { computer } = this.system;
    this.findKernel();
    if (this.milliseconds === undefined) {
      this.checkArguments();
      if (computer.faults.strikes("lost-device", this.agent.ordinal)) fail(STATUS.FATAL, "a fault was injected");
    }
    const start = performance.now();
    const progress = this.dispatch.run(deadline);
    this.milliseconds = (this.milliseconds ?? 0) + performance.now() - start;
    if (progress === "done") this.dispatch.finish();
    else if (this.milliseconds > (computer.facts.kernelTimeoutMs ?? Number.POSITIVE_INFINITY)) {
      throw this.stop(`it ran for more than ${computer.facts.kernelTimeoutMs} ms`);
    }
    return progress;
  }

  stop(reason: string): KernelFault {
    return this.dispatch.stop("timeout", `the kernel was stopped: ${reason}`, "Look for a loop that does not end.");
  }

  dispose(): void {
    this.dispatch.dispose();
    if (this.packetCopy !== undefined) this.system.memory.free(this.packetCopy);
  }

  private findKernel(): Kernel {
    const { kernelObject } = this.packet;
    const { region, offset } = this.system.computer.machine.space.locate(kernelObject);
    const allocation = this.system.memory.allocations.get(region);
    const kernel = allocation?.agents.includes(this.agent) ? allocation.code?.kernels.get(offset) : undefined;
    return (
      kernel ??
      fail(STATUS.INVALID_CODE_OBJECT, `${hex(kernelObject)} is no kernel of a live, frozen executable for this agent`)
    );
  }

  private checkArguments(): void {
    const { argumentAddress } = this.packet;
    const { argumentBytes } = this.kernel.descriptor;
    if (argumentBytes === 0) return;
    const { memory } = this.system;
    const place = memory.find(this.agent, argumentAddress, argumentBytes, false);
    const refuse = (problem: string): never =>
      fail(STATUS.MEMORY_FAULT, `the arguments of ${this.kernel.name}: ${problem}`);
    if (typeof place === "string") refuse(place);
    else if (memory.allocations.get(place.region)?.pool?.kind !== "kernarg") refuse("they are not from a kernarg pool");
    else if (argumentAddress % ARGUMENT_ALIGNMENT !== 0) refuse(`they are not aligned to ${ARGUMENT_ALIGNMENT} bytes`);
  }
}
