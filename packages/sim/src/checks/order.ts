/** Which accesses of a launch happen before which: barriers, subgroup syncs, and fences with atomics. */

/** Accesses that are known to be complete. Nodes never change, so threads share them. */
export interface Knowledge {
  /** Searched from the last. */
  readonly sources: readonly Knowledge[];
  /** What one thread had done, and seen of its own team, at a fence. */
  readonly fence?: { thread: number; time: number; team: TeamState; teamTime: number; lanes: Int32Array | undefined };
}

/** One run of a team. */
export class TeamState {
  /** The id of its first thread. */
  readonly firstId: number;
  /** The time of its last barrier. */
  syncedAt = 0;

  constructor(firstId: number) {
    this.firstId = firstId;
  }
}

/** What the checkers know of a thread. A simulator's own thread class extends it. */
export class ThreadState {
  /** Counts all threads of the launch, x fastest, team by team. */
  id = 0;
  teamState = new TeamState(0);
  /** For each lane of its subgroup, when the two last synchronised. */
  laneTimes: Int32Array | undefined = undefined;
  acquired: Knowledge | undefined = undefined;
  /** What its atomic writes pass on. */
  released: Knowledge | undefined = undefined;
  /** It has written memory that others can see since its last barrier. */
  hasWritten = false;

  restart(id: number, team: TeamState): void {
    this.id = id;
    this.teamState = team;
    this.laneTimes = this.acquired = this.released = undefined;
    this.hasWritten = false;
  }
}

export function join(older: Knowledge | undefined, newer: Knowledge | undefined): Knowledge | undefined {
  if (newer === undefined || newer === older || older?.sources.at(-1) === newer) return older;
  return older === undefined ? newer : { sources: [older, newer] };
}

function joinAll(nodes: readonly (Knowledge | undefined)[]): Knowledge | undefined {
  const sources = [...new Set(nodes)].filter((node) => node !== undefined);
  return sources.length > 1 ? { sources } : sources[0];
}

/** A walk through a node's sources that stops at each answer, and goes on from there for the next question. */
interface Search {
  readonly root: Knowledge;
  readonly pending: Knowledge[];
  readonly seen: Set<Knowledge>;
  readonly threadTimes: Map<number, number>;
  readonly teamTimes: Map<number, number>;
}

function raise(times: Map<number, number>, key: number, time: number): void {
  if (time > (times.get(key) ?? 0)) times.set(key, time);
}

export class Order {
  /** Advances at each synchronisation and atomic write. An access is before one that came at a later time. */
  now = 1;
  private search: Search | undefined;
  private readonly teamSize: number;
  private readonly subgroupWidth: number;

  constructor(teamSize: number, subgroupWidth: number) {
    this.teamSize = teamSize;
    this.subgroupWidth = subgroupWidth;
  }

  barrier(threads: readonly ThreadState[]): void {
    threads[0]!.teamState.syncedAt = ++this.now;
    this.share(threads);
  }

  /** `threads` are of one subgroup. */
  syncLanes(threads: readonly ThreadState[]): void {
    const times = new Int32Array(this.subgroupWidth);
    for (const earlier of new Set(threads.map((thread) => thread.laneTimes))) {
      earlier?.forEach((time, lane) => {
        times[lane] = Math.max(times[lane]!, time);
      });
    }
    this.now++;
    for (const thread of threads) {
      times[(thread.id - thread.teamState.firstId) % this.subgroupWidth] = this.now;
      thread.laneTimes = times;
    }
    this.share(threads);
  }

  /**
   * A shuffle orders none of its lanes' own accesses. But one lane often acquires for all, and tells the others by a
   * shuffle, as the tiles of cooperative groups do.
   */
  relay(threads: readonly ThreadState[]): void {
    if (threads.every((thread) => thread.acquired === threads[0]!.acquired)) return;
    const acquired = joinAll(threads.map((thread) => thread.acquired));
    for (const thread of threads) thread.acquired = acquired;
  }

  fence(thread: ThreadState): void {
    thread.released = this.snapshot(thread);
  }

  /** What these threads have done so far, for a barrier that only some of a team take part in. */
  publish(threads: readonly ThreadState[]): Knowledge {
    return { sources: threads.map((thread) => this.snapshot(thread)) };
  }

  acquire(threads: readonly ThreadState[], published: readonly Knowledge[]): void {
    const all = { sources: published };
    for (const thread of threads) thread.acquired = join(thread.acquired, all);
  }

  /** Whether what thread `id` did at `time` is before what `thread` does now, without the help of fences. */
  precedesInTeam(id: number, time: number, thread: ThreadState): boolean {
    if (id === thread.id) return true;
    const { firstId, syncedAt } = thread.teamState;
    if (id < firstId || id >= firstId + this.teamSize) return false;
    if (time < syncedAt) return true;
    if (thread.laneTimes === undefined) return false;
    const lane = id - this.firstLane(thread.id, firstId);
    return time < (thread.laneTimes[lane] ?? 0);
  }

  precedes(id: number, time: number, thread: ThreadState): boolean {
    if (this.precedesInTeam(id, time, thread)) return true;
    return thread.acquired !== undefined && this.knows(thread.acquired, id, time);
  }

  private snapshot({ id, teamState: team, laneTimes: lanes, acquired }: ThreadState): Knowledge {
    return {
      sources: acquired === undefined ? [] : [acquired],
      fence: { thread: id, time: ++this.now, team, teamTime: team.syncedAt, lanes },
    };
  }

  private firstLane(id: number, firstId: number): number {
    return id - ((id - firstId) % this.subgroupWidth);
  }

  private share(threads: readonly ThreadState[]): void {
    if (threads.every((thread) => thread.acquired === undefined && thread.released === undefined)) return;
    const acquired = joinAll(threads.map((thread) => thread.acquired));
    const released = joinAll(threads.map((thread) => thread.released));
    for (const thread of threads) {
      thread.acquired = acquired;
      thread.released = released;
    }
  }

  private knows(root: Knowledge, id: number, time: number): boolean {
    if (this.search?.root !== root) {
      this.search = { root, pending: [root], seen: new Set(), threadTimes: new Map(), teamTimes: new Map() };
    }
    const { pending, seen, threadTimes, teamTimes } = this.search;
    const firstId = id - (id % this.teamSize);
    while (time >= (threadTimes.get(id) ?? 0) && time >= (teamTimes.get(firstId) ?? 0)) {
      const node = pending.pop();
      if (node === undefined) return false;
      if (seen.has(node)) continue;
      seen.add(node);
      pending.push(...node.sources);
      if (node.fence === undefined) continue;
      const { thread, time: fencedAt, team, teamTime, lanes } = node.fence;
      raise(threadTimes, thread, fencedAt);
      raise(teamTimes, team.firstId, teamTime);
      lanes?.forEach((laneTime, lane) => {
        raise(threadTimes, this.firstLane(thread, team.firstId) + lane, laneTime);
      });
    }
    return true;
  }
}
