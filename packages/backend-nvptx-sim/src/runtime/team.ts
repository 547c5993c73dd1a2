import { checksum, Region, TeamState, UNMAPPED } from "@offload-ts/sim";
import { SHARED_OFFSET_MASK } from "./addresses.ts";
import { Barriers } from "./barriers.ts";
import { giveAll, maskOf } from "./collectives.ts";
import type { Grid } from "./grid.ts";
import { BLOCKED, CONVERGING, FUEL, READY, RELEASED, Thread } from "./thread.ts";

/** What memory holds before anything is written, so that no program gets by on zeros. */
export const GARBAGE = 0xa5;

/** The fuel that starting or resuming a thread counts as. */
const TURN_COST = 16;

class Warp {
  /** Those that have waited at a warp instruction or a barrier. */
  readonly lanes: (Thread | undefined)[] = new Array(32).fill(undefined);
  /** The lanes that have not exited. */
  live = 0;
  waiting = 0;
}

/** Runs a block's threads in rounds: in each, every thread that can run has one turn. It is used for block after block. */
export class Team {
  x = 0;
  y = 0;
  z = 0;
  index = 0;
  /** By slot. */
  readonly shared: Region[] = [];
  /** Those that are suspended, in order. */
  threads: Thread[] = [];
  /** What its threads polled in this round, after their first turns. */
  polled: Thread["polled"] = "nothing";
  readonly grid: Grid;
  private state = new TeamState(0);
  private started = 0;
  /** The next of `threads` in this round. */
  private cursor = 0;
  private liveWarps = 0;
  private readonly reserved: Region | undefined = undefined;
  private readonly warps: Warp[];
  private readonly barriers: Barriers;
  private readonly spare: Thread[] = [];

  constructor(grid: Grid) {
    this.grid = grid;
    this.barriers = new Barriers(grid);
    this.warps = Array.from({ length: Math.ceil(grid.teamSize / 32) }, () => new Warp());
    for (const { slot, name, bytes, elementBytes, isReserved } of grid.sharedArrays) {
      const region = new Region("team", name, new Uint8Array(bytes).fill(GARBAGE).buffer);
      region.offsetMask = SHARED_OFFSET_MASK;
      region.elementBytes = elementBytes;
      region.mayRace = isReserved;
      if (isReserved) this.reserved = region;
      region.states = grid.tracksContents && !isReserved ? new Uint8Array(bytes) : undefined;
      region.openTo(bytes);
      while (this.shared.length < slot) this.shared.push(UNMAPPED);
      this.shared[slot] = region;
    }
  }

  get finished(): boolean {
    return this.liveWarps === 0;
  }

  begin(index: number): void {
    const { teamsX, teamsY, teamSize, checker, sharedArrays } = this.grid;
    this.index = index;
    this.x = (index % teamsX) | 0;
    this.y = (Math.floor(index / teamsX) % teamsY) | 0;
    this.z = (index / (teamsX * teamsY)) | 0;
    this.state = new TeamState(index * teamSize);
    this.started = this.cursor = 0;
    this.liveWarps = this.warps.length;
    for (let warp = 0; warp < this.warps.length; warp++) {
      this.warps[warp]!.live = teamSize - warp * 32 >= 32 ? -1 : ~(-1 << teamSize);
    }
    this.barriers.reset();
    this.reserved?.slice(0, this.reserved.bytes).fill(0);
    if (checker === undefined) return;
    for (const { slot } of sharedArrays) {
      checker.forget(this.shared[slot]!);
      this.shared[slot]!.states?.fill(0);
    }
  }

  /** Goes on with the round while the grid has budget, and says whether the round is complete. */
  advance(): boolean {
    if (this.cursor === 0) this.polled = "nothing";
    if (!(this.started < this.grid.teamSize ? this.startThreads() : this.resumeThreads())) return false;
    this.cursor = 0;
    if (this.threads.length > 0) this.endRound();
    return true;
  }

  /** A thread has reached a warp instruction or a barrier. */
  arrive(thread: Thread): void {
    const warp = this.warps[thread.index >> 5]!;
    if (((thread.mask >>> thread.lane) & 1) === 0) throw this.grid.notInMask(thread);
    warp.lanes[thread.lane] = thread;
    warp.waiting |= 1 << thread.lane;
    this.tryToComplete(warp, thread);
  }

  /** Changes when a thread's registers do, or with `memory` when the team's memory does. */
  fingerprint(seed: number, memory: boolean): number {
    let sum = seed;
    for (const { stack, saved, state, local } of this.threads) {
      sum = checksum(new Uint8Array(stack.buffer, 0, saved * 8), sum + state);
      if (memory) sum = checksum(local.slice(0, local.bytes), sum);
    }
    if (memory) for (const region of this.shared) sum = checksum(region.slice(0, region.bytes), sum);
    return sum;
  }

  private startThreads(): boolean {
    const { grid, state } = this;
    const { kernel, teamSize, threadsX, threadsY, checker } = grid;
    let thread = this.spare.pop() ?? new Thread(this);
    let index = this.started;
    let x = index % threadsX;
    let y = ((index / threadsX) | 0) % threadsY;
    let z = (index / (threadsX * threadsY)) | 0;
    for (; index < teamSize && grid.budget > 0; index++) {
      thread.index = index;
      thread.lane = index & 31;
      thread.x = x;
      thread.y = y;
      thread.z = z;
      thread.fuel = FUEL;
      thread.id = state.firstId + index;
      if (checker !== undefined) thread.restart(thread.id, state);
      grid.running = thread;
      const suspended = kernel(thread, 0);
      grid.budget -= FUEL - thread.fuel + TURN_COST;
      if (suspended && !thread.hasExited) {
        this.threads.push(thread);
        thread = this.spare.pop() ?? new Thread(this);
      } else this.retire(thread);
      if (++x < threadsX) continue;
      x = 0;
      if (++y < threadsY) continue;
      y = 0;
      z++;
    }
    this.started = index;
    this.spare.push(thread);
    return index === teamSize;
  }

  private resumeThreads(): boolean {
    const { grid, threads } = this;
    for (; this.cursor < threads.length && grid.budget > 0; this.cursor++) {
      const thread = threads[this.cursor]!;
      if (thread.state !== READY) continue;
      thread.fuel = FUEL;
      thread.polled = "nothing";
      grid.running = thread;
      const suspended = grid.kernel(thread, 0);
      grid.budget -= FUEL - thread.fuel + TURN_COST;
      if (!suspended || thread.hasExited) {
        this.retire(thread);
        thread.exit();
      } else if (thread.polled !== "nothing" && this.polled !== "host") this.polled = thread.polled;
    }
    return this.cursor === threads.length;
  }

  /** A thread has exited, so others no longer wait for it. */
  private retire(thread: Thread): void {
    thread.state = READY;
    thread.saved = 0;
    if (thread.hasWritten) this.barriers.skipperId = thread.id;
    const warp = this.warps[thread.index >> 5]!;
    warp.live &= ~(1 << thread.lane);
    if (warp.live === 0) {
      this.grid.exitedWarps++;
      this.barriers.releaseComplete(--this.liveWarps);
    }
    for (let rest = warp.waiting; rest !== 0; rest &= (rest - 1) & warp.waiting) {
      this.tryToComplete(warp, warp.lanes[31 - Math.clz32(rest & -rest)]!);
    }
  }

  private tryToComplete(warp: Warp, thread: Thread): void {
    const needed = thread.mask & warp.live;
    if ((warp.waiting & needed) !== needed) return;
    const collective = thread.collective!;
    const members: Thread[] = [];
    for (let lane = 0; lane < 32; lane++) {
      if (((needed >>> lane) & 1) === 0) continue;
      const member = warp.lanes[lane]!;
      if (member.collective !== collective || (member.mask & warp.live) !== needed) return;
      if (collective.barrier !== undefined && member.b !== thread.b) return;
      members.push(member);
    }
    warp.waiting &= ~needed;
    if (collective.barrier !== undefined) {
      this.barriers.arrive(members, this.liveWarps);
      return;
    }
    collective.complete(members, warp.lanes, needed);
    for (const member of members) member.state = RELEASED;
  }

  private endRound(): void {
    let kept = 0;
    let blocked = 0;
    for (const thread of this.threads) {
      if (thread.hasExited) {
        thread.state = READY;
        this.spare.push(thread);
        continue;
      }
      this.threads[kept++] = thread;
      if (thread.state === BLOCKED) blocked++;
      else if (thread.state === RELEASED) thread.state = READY;
    }
    this.threads.length = kept;
    if (kept > 0 && blocked === kept) throw this.grid.deadlock(this.threads);
    for (const thread of this.threads) if (thread.state === CONVERGING) this.converge(thread);
  }

  /** Lets go the lanes of a warp that wait at the same `activemask`. */
  private converge({ index, site }: Thread): void {
    const together = this.threads.filter(
      (other) => other.state === CONVERGING && other.site === site && other.index >> 5 === index >> 5,
    );
    giveAll(
      together,
      maskOf(together, () => true),
      false,
    );
    for (const thread of together) thread.state = READY;
  }
}
