import { STATUS, type Status } from "@offload-ts/backend-nvptx/driver";
import type { Dim3 } from "@offload-ts/core/plugin";
import {
  type AccessChecker,
  Execution,
  type FindingKind,
  KernelFault,
  type Machine,
  type Progress,
  Region,
  type Site,
  SLOT_BYTES,
  UNMAPPED,
  volume,
} from "@offload-ts/sim";
import { DYNAMIC_SHARED_SLOT, SHARED_SHIFT, WINDOWS } from "./addresses.ts";
import type { Heap } from "./heap.ts";
import type { Kernel, SharedArray, Translated } from "./module.ts";
import { StallDetector } from "./stall.ts";
import { Team } from "./team.ts";
import type { Thread } from "./thread.ts";

/** The fuel that is spent between two looks at the clock. */
const BUDGET = 32768;

/** The device that a grid runs on. */
export interface Processor {
  readonly machine: Machine;
  readonly multiprocessors: number;
  readonly heap: Heap;
  reachesHost(address: number): boolean;
  print(text: string): void;
}

export interface GridShape {
  readonly id: number;
  readonly teams: Dim3;
  readonly threads: Dim3;
  readonly dynamicSharedBytes: number;
  /** How many teams can be on the device at once. */
  readonly residentTeams: number;
  readonly params: Uint8Array;
  /** Where a cooperative launch has its barrier. */
  readonly workspace: Region | undefined;
}

/**
 * One launch. Teams run one after another; more become resident only while those that are seem to wait for others.
 * Translated code reads the public fields.
 */
export class Grid {
  readonly id: number;
  readonly teamsX: number;
  readonly teamsY: number;
  readonly teamsZ: number;
  readonly threadsX: number;
  readonly threadsY: number;
  readonly threadsZ: number;
  readonly teamSize: number;
  readonly multiprocessors: number;
  readonly dynamicSharedBytes: number;
  readonly sharedBytes: number;
  readonly sharedArrays: readonly SharedArray[];
  readonly params: Region;
  readonly paramView: DataView;
  readonly regions: readonly Region[];
  readonly sites: readonly Site[];
  readonly kernel: Translated;
  readonly processor: Processor;
  readonly execution: Execution;
  readonly checker: AccessChecker | undefined;
  readonly order: Execution["order"];
  readonly reporter: Execution["reporter"];
  readonly tracksContents: boolean;
  readonly checksBarriers: boolean;
  budget = 0;
  exitedWarps = 0;
  running: Thread | undefined = undefined;
  /** What the driver reports for the fault that ended it. */
  status: Status = STATUS.ILLEGAL_ADDRESS;
  private resident: Team[] = [];
  private readonly idle: Team[] = [];
  private cursor = 0;
  private admitted = 0;
  private missesWorkspace = false;
  private readonly stall = new StallDetector();
  private readonly source: Kernel;
  private readonly shape: GridShape;

  constructor(processor: Processor, source: Kernel, shape: GridShape) {
    const { machine } = processor;
    const { teams, threads, dynamicSharedBytes } = shape;
    [this.processor, this.source, this.shape, this.id] = [processor, source, shape, shape.id];
    [this.teamsX, this.teamsY, this.teamsZ] = teams;
    [this.threadsX, this.threadsY, this.threadsZ] = threads;
    this.teamSize = volume(threads);
    this.multiprocessors = processor.multiprocessors;
    this.dynamicSharedBytes = dynamicSharedBytes;
    this.sharedBytes = source.sharedBytes + dynamicSharedBytes;
    this.sharedArrays = source.sharedArrays.map((array) =>
      array.slot === DYNAMIC_SHARED_SLOT ? { ...array, bytes: dynamicSharedBytes } : array,
    );
    // A vector load of the last parameter may reach into padding.
    const params = new Uint8Array(shape.params.length + 16);
    params.set(shape.params);
    this.params = new Region("parameter", "the kernel's parameters", params.buffer);
    this.params.readEnd = this.params.bytes;
    this.paramView = this.params.view;
    this.regions = machine.space.regions;
    this.sites = source.module.sites;
    this.kernel = source.module.translated(source.fn);
    const reachesHost = (address: number): boolean => processor.reachesHost(address);
    const facts = { kernel: source.fn.name, device: processor, reachesHost, teams, threads, sites: this.sites };
    this.execution = new Execution(machine, { ...facts, subgroupWidth: 32 });
    ({ checker: this.checker, order: this.order, reporter: this.reporter } = this.execution);
    this.tracksContents = machine.tracksContents;
    this.checksBarriers = machine.checkers.has("barrier");
  }

  /** Throws a `KernelFault`. */
  run(deadline: number): Progress {
    try {
      let progress: Progress;
      do progress = this.spendBudget();
      while (progress === "running" && performance.now() < deadline);
      if (progress === "done") this.execution.finish();
      return progress;
    } catch (error) {
      const overflowed = error instanceof Error && /call stack|too much recursion/.test(error.message);
      if (overflowed && !(error instanceof KernelFault)) throw this.stackOverflow(this.running!, this.running!.site);
      throw error;
    } finally {
      this.execution.pause();
    }
  }

  /** The slow path of an access, by its generic address. */
  admit(thread: Thread, low: number, high: number, siteId: number, writes: boolean): void {
    const site = this.sites[siteId]!;
    let region = thread.regionAt(low, high);
    let offset = high === WINDOWS.local || high === WINDOWS.param ? low : low >>> 0;
    if (high === WINDOWS.shared) {
      const nearestSlot = Math.round(offset / 2 ** SHARED_SHIFT);
      region = thread.team.shared[nearestSlot] ?? UNMAPPED;
      if (region !== UNMAPPED) offset -= nearestSlot * 2 ** SHARED_SHIFT;
    }
    this.status = low % site.bytes === 0 ? STATUS.ILLEGAL_ADDRESS : STATUS.MISALIGNED_ADDRESS;
    if (region === UNMAPPED)
      throw this.execution.refuseAddress(thread, (high >>> 0) * SLOT_BYTES + (low >>> 0), site, writes);
    this.execution.admit(thread, region, offset, site, writes);
  }

  functionAt(thread: Thread, low: number, high: number, signature: string): Translated {
    const target = high === WINDOWS.code ? this.source.module.functionAt(low, signature) : undefined;
    if (target === undefined) throw this.badJump(thread, thread.site);
    return target;
  }

  /** Nanoseconds, or cycles at 1 GHz. A loop that watches the clock waits for the host, and is never stuck. */
  clock(thread: Thread): number {
    // A generated kernel only paces its polls by it.
    if (!this.execution.isGenerated) thread.polled = "host";
    return Math.floor(performance.now() * 1e6);
  }

  /** 0 unless the launch is cooperative. */
  workspaceAddress(): number {
    this.missesWorkspace = this.shape.workspace === undefined;
    return this.shape.workspace?.address ?? 0;
  }

  fault(status: Status, kind: FindingKind, threads: readonly Thread[], problem: string, advice: string): KernelFault {
    this.status = status;
    const witnesses = threads.flatMap((thread) => {
      const site = this.sites[thread.site];
      const action = kind === "deadlock" ? "waits" : "is";
      return site === undefined ? [] : this.reporter.witness(thread.id, action, site);
    });
    return this.reporter.fault({ kind, problem, advice, threads: witnesses });
  }

  trap(thread: Thread, site: number): KernelFault {
    thread.site = site;
    const advice = this.missesWorkspace
      ? "If it calls grid.sync(), launch it with cooperative: true in its range."
      : "See what leads there.";
    return this.fault(STATUS.LAUNCH_FAILED, "trap", [thread], "a thread ran a trap instruction", advice);
  }

  badJump(thread: Thread, site: number): KernelFault {
    thread.site = site;
    const problem = "an indirect call or branch has no target of the right kind";
    return this.fault(STATUS.INVALID_PC, "trap", [thread], problem, "Check the pointer or index, and the prototype.");
  }

  stackOverflow(thread: Thread, site: number): KernelFault {
    thread.site = site;
    return this.fault(STATUS.ILLEGAL_ADDRESS, "trap", [thread], "a thread's stack overflowed", "Recurse less deeply.");
  }

  notInMask(thread: Thread): KernelFault {
    const problem = `lane ${thread.lane} runs ${thread.collective!.name} whose mask 0x${(thread.mask >>> 0).toString(16)} leaves it out`;
    return this.fault(STATUS.ILLEGAL_INSTRUCTION, "barrier", [thread], problem, "Name every lane that takes part.");
  }

  partialWarp(thread: Thread): KernelFault {
    const problem = `only a part of a warp runs ${thread.collective!.name}`;
    return this.fault(STATUS.ILLEGAL_INSTRUCTION, "barrier", [thread], problem, "All 32 lanes must reach it together.");
  }

  /** For threads that wait on one another. By default those are all that are resident. */
  deadlock(threads = this.resident.flatMap((team) => team.threads)): KernelFault {
    const bySite = [...new Map(threads.toReversed().map((thread) => [thread.site, thread])).values()];
    const unstarted = volume(this.shape.teams) - this.admitted;
    const advice =
      unstarted > 0 && this.resident.length === this.shape.residentTeams
        ? `${unstarted} teams cannot start until others end: do not wait for them.`
        : "Every barrier needs all of its threads, and every wait a thread that ends it.";
    const problem = "there is a deadlock: every thread waits, and none can go on";
    return this.fault(
      STATUS.LAUNCH_TIMEOUT,
      "deadlock",
      bySite.sort((a, b) => a.id - b.id).slice(0, 4),
      problem,
      advice,
    );
  }

  private spendBudget(): Progress {
    this.budget = BUDGET;
    while (this.budget > 0) {
      if (this.cursor === this.resident.length) {
        const progress = this.endRound();
        if (progress !== "running") return progress;
      }
      if (this.resident[this.cursor]!.advance()) this.cursor++;
    }
    return "running";
  }

  private endRound(): Progress {
    this.cursor = 0;
    const { resident } = this;
    if (resident.length === 1 && resident[0]!.finished) this.idle.push(resident.pop()!);
    else if (resident.some((team) => team.finished)) {
      this.idle.push(...resident.filter((team) => team.finished));
      this.resident = resident.filter((team) => !team.finished);
    }
    const moved = this.exitedWarps > 0;
    this.exitedWarps = 0;
    const allPoll = !moved && this.resident.every((team) => team.polled !== "nothing");
    if (this.startTeams(allPoll ? this.resident.length * 2 : 0) || moved) this.stall.reset();
    else if (
      !this.resident.some((team) => team.polled === "host") &&
      this.stall.isStuck((memory) => this.fingerprint(memory))
    ) {
      // Teams that have yet to start may be what it waits for.
      if (!this.startTeams(this.resident.length * 2) && !this.execution.abortable) return "stuck";
      this.stall.reset();
    }
    return this.resident.length === 0 ? "done" : "running";
  }

  /** Starts teams until that many, or one, are resident. Says whether it started any. */
  private startTeams(wanted: number): boolean {
    if (this.execution.startsNoMoreTeams) return false;
    const before = this.admitted;
    const count = Math.min(Math.max(wanted, 1), this.shape.residentTeams);
    while (this.resident.length < count && this.admitted < this.teamsX * this.teamsY * this.teamsZ) {
      const team = this.idle.pop() ?? new Team(this);
      team.begin(this.admitted++);
      this.resident.push(team);
    }
    return this.admitted > before;
  }

  private fingerprint(memory: boolean): number {
    return this.resident.reduce(
      (sum, team) => team.fingerprint(sum, memory),
      memory ? this.execution.fingerprint() : 0,
    );
  }
}
