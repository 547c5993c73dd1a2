import type { Checker } from "./checks/options.ts";
import { ResultTracker } from "./checks/results.ts";
import type { Finding } from "./findings.ts";
import type { LaunchNotes } from "./launch.ts";
import { AddressSpace, type Place } from "./memory/address-space.ts";
import { type Region, type RegionKind, SAME_AS_HOST, SET_BY_DEVICE } from "./memory/region.ts";
import { type MigrationCounts, Residency } from "./memory/residency.ts";
import { Scheduler } from "./scheduler.ts";

export interface MachineOptions {
  readonly checkers: ReadonlySet<Checker>;
  readonly pageBytes: number;
  /** How long all work may wait on itself before that is a deadlock. */
  readonly deadlockMs: number;
  readonly onFinding: (finding: Finding) => void;
}

/** Memory that starts with no meaning, and that only the simulator writes. */
const TRACKED_KINDS: ReadonlySet<RegionKind> = new Set(["device", "heap"]);

/** The parts of a simulated computer that do not depend on whose GPUs it has. */
export class Machine {
  readonly space = new AddressSpace();
  readonly scheduler: Scheduler;
  readonly checkers: ReadonlySet<Checker>;
  readonly onFinding: (finding: Finding) => void;
  readonly migration: MigrationCounts = { deviceFaults: 0, hostFaults: 0, bytesToDevice: 0, bytesToHost: 0 };
  readonly results = new ResultTracker();
  /** What to report for each allocation that is still live when the program ends. */
  readonly leaks = new Map<Region, Finding>();
  /** What the plugin's caller knows of the launch that is being submitted. */
  notes: LaunchNotes | undefined = undefined;
  private readonly pageBytes: number;

  constructor(options: MachineOptions) {
    this.scheduler = new Scheduler(options.deadlockMs);
    this.checkers = options.checkers;
    this.onFinding = options.onFinding;
    this.pageBytes = options.pageBytes;
  }

  /** Whether regions need `states`. */
  get tracksContents(): boolean {
    return this.checkers.has("uninitialized") || this.checkers.has("stale");
  }

  /** Whether launches have an `AccessChecker`. */
  get seesAccesses(): boolean {
    return this.tracksContents || this.checkers.has("race") || this.checkers.has("barrier");
  }

  /** Undefined when the host has no room. */
  allocate(kind: RegionKind, name: string, bytes: number, owner: object | undefined): Region | undefined {
    const region = this.space.allocate(kind, name, bytes);
    if (region === undefined) return undefined;
    region.owner = owner;
    if (kind === "managed") this.manage(region);
    if (this.tracksContents && TRACKED_KINDS.has(kind)) region.states = new Uint8Array(bytes);
    return region;
  }

  /** From now on its pages migrate. */
  manage(region: Region): void {
    region.residency ??= new Residency({ pageBytes: this.pageBytes, counts: this.migration });
  }

  free(region: Region): void {
    this.leaks.delete(region);
    this.space.free(region);
  }

  /** Frees memory that the program should have freed. */
  reclaim(region: Region): void {
    const leak = this.leaks.get(region);
    if (leak !== undefined) this.onFinding(leak);
    this.free(region);
  }

  copy(to: Place, from: Place, bytes: number): void {
    to.region.slice(to.offset, bytes).set(from.region.slice(from.offset, bytes));
    this.results.copiedFrom(from.region);
    const { states } = to.region;
    if (states === undefined) return;
    const source = from.region.states?.subarray(from.offset, from.offset + bytes);
    if (source !== undefined)
      states.set(
        source.map((state) => state && SET_BY_DEVICE),
        to.offset,
      );
    else states.fill(from.region.hostVisible ? SAME_AS_HOST : SET_BY_DEVICE, to.offset, to.offset + bytes);
  }

  /** `bytes` is a multiple of the pattern's length. */
  fill(to: Place, pattern: Uint8Array, bytes: number): void {
    const target = to.region.slice(to.offset, bytes);
    target.set(pattern.subarray(0, bytes));
    for (let done = pattern.length; done < bytes; done *= 2) target.copyWithin(done, 0, done);
    to.region.states?.fill(SET_BY_DEVICE, to.offset, to.offset + bytes);
  }
}
