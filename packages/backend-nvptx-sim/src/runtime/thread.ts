import { Region, ThreadState, UNMAPPED } from "@offload-ts/sim";
import { MAX_STACK_BYTES } from "../ptx/body.ts";
import { SHARED_SHIFT, WINDOWS } from "./addresses.ts";
import type { Collective } from "./collectives.ts";
import type { Grid } from "./grid.ts";
import type { Team } from "./team.ts";
import { FRAGMENT_BYTES } from "./tensor-core.ts";

export const READY = 0;
/** At a barrier or a warp instruction. */
export const BLOCKED = 1;
/** At `activemask`, until the rest of its warp has had a turn. */
export const CONVERGING = 2;
/**
 * Past a warp instruction, until the round ends. So its lanes go on in order, and what lane 0 does alone comes before the
 * others' next steps, as it does where a card reconverges them. The tiles of cooperative groups depend on that.
 */
export const RELEASED = 3;
const EXITED = 4;

/** How many trips around loops a thread makes in one turn. */
export const FUEL = 4096;
/** A thread that may be waiting for another's write gives way sooner. */
const POLL_COST = FUEL / 16;

const NO_FRAMES = new Float64Array(0);

/** A thread's state outside its registers. One object serves thread after thread until one is suspended. */
export class Thread extends ThreadState {
  x = 0;
  y = 0;
  z = 0;
  /** Within its team. */
  index = 0;
  lane = 0;
  state = READY;
  fuel = 0;
  /** The registers of its suspended functions, innermost first; `saved` of them are in use. */
  stack = NO_FRAMES;
  saved = 0;
  local = UNMAPPED;
  /** Where it waits, polls or last made a call. */
  site = 0;
  /** What it has read with an atomic or volatile access in this turn. */
  polled: "nothing" | "device" | "host" = "nothing";

  collective: Collective | undefined = undefined;
  mask = 0;
  a = 0;
  b = 0;
  c = 0;
  result = 0;
  flag = false;
  private fragmentSlots: DataView | undefined = undefined;

  readonly grid: Grid;
  readonly team: Team;

  constructor(team: Team) {
    super();
    this.grid = team.grid;
    this.team = team;
  }

  get hasExited(): boolean {
    return this.state === EXITED;
  }

  /** The inputs and the result of a matrix instruction. */
  get fragments(): DataView {
    this.fragmentSlots ??= new DataView(new ArrayBuffer(3 * FRAGMENT_BYTES));
    return this.fragmentSlots;
  }

  /** Makes room for a function's registers, and returns where they go. */
  push(count: number): number {
    const top = this.saved;
    this.saved += count;
    if (this.saved > this.stack.length) {
      const larger = new Float64Array(this.saved * 2);
      larger.set(this.stack);
      this.stack = larger;
    }
    return top;
  }

  /** Opens a frame of local memory. */
  enter(start: number, bytes: number, site: number): void {
    const end = start + bytes;
    if (end > this.local.view.byteLength) this.growLocal(end, site);
    this.local.openTo(end);
  }

  /** The region that a generic address lies in. */
  regionAt(low: number, high: number): Region {
    if (high === WINDOWS.local) return this.local;
    if (high === WINDOWS.shared) return this.team.shared[low >>> SHARED_SHIFT] ?? UNMAPPED;
    return high === WINDOWS.param ? this.grid.params : (this.grid.regions[high] ?? UNMAPPED);
  }

  poll(region: Region, site: number): void {
    if (this.grid.execution.reporter.isBookkeeping(region, false)) return;
    this.fuel -= POLL_COST;
    this.site = site;
    if (this.polled !== "host") this.polled = region.hostVisible ? "host" : "device";
  }

  /** The caller then suspends the thread. */
  meet(collective: Collective, mask: number, a: number, b: number, c: number, site: number): void {
    this.collective = collective;
    this.mask = mask;
    this.a = a;
    this.b = b;
    this.c = c;
    this.site = site;
    this.state = BLOCKED;
    this.team.arrive(this);
  }

  /** The caller then suspends the thread. */
  converge(site: number): void {
    this.site = site;
    this.state = CONVERGING;
  }

  exit(): void {
    this.state = EXITED;
  }

  private growLocal(end: number, site: number): void {
    if (end > MAX_STACK_BYTES) throw this.grid.stackOverflow(this, site);
    const bytes = new Uint8Array(end * 2);
    const grown = new Region("private", "local memory", bytes.buffer);
    bytes.set(new Uint8Array(this.local.view.buffer));

    this.local = grown;
  }
}
