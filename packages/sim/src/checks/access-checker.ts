import type { Machine } from "../machine.ts";
import { type Region, SET_BY_DEVICE } from "../memory/region.ts";
import type { Reporter } from "../reporter.ts";
import type { Site } from "../site.ts";
import { findStale, findUnset, type Mirror } from "./contents.ts";
import type { Order, ThreadState } from "./order.ts";
import { type Conflict, RaceDetector } from "./races.ts";
import { Shadow } from "./shadow.ts";

interface Tracking {
  readonly shadow: Shadow | undefined;
  readonly mirrors: readonly Mirror[];
  /** Other threads may depend on what is written there. */
  readonly isShared: boolean;
}

/** Two unordered writes, which are a race only if the second changes the value. */
interface Suspect {
  readonly thread: ThreadState;
  readonly region: Region;
  readonly offset: number;
  readonly site: Site;
  readonly conflict: Conflict;
  readonly before: Uint8Array;
}

/** Sees every access of one launch, after `Execution.admit` has let it through. */
export class AccessChecker {
  /** When this is set after a `write`, translated code calls `confirm` once it has stored the value. */
  suspect: Suspect | undefined = undefined;
  private readonly tracked = new Map<Region, Tracking>();
  private readonly races: RaceDetector | undefined;
  private readonly checksUnset: boolean;
  private readonly checksStale: boolean;
  private readonly reporter: Reporter;

  constructor(machine: Machine, reporter: Reporter, order: Order, sites: readonly Site[]) {
    this.races = machine.checkers.has("race") ? new RaceDetector(order, sites) : undefined;
    this.checksUnset = machine.checkers.has("uninitialized");
    this.checksStale = machine.checkers.has("stale");
    this.reporter = reporter;
  }

  read(thread: ThreadState, region: Region, offset: number, site: Site): void {
    const { shadow, mirrors } = (region.tracking ?? this.track(region)) as Tracking;
    if (shadow !== undefined) {
      const conflict = this.races!.read(thread, shadow, offset, site);
      if (conflict !== undefined) this.reportRace(thread, region, site, "reads it", conflict);
    }
    if (region.states === undefined) return;
    if (this.checksUnset) {
      const unset = findUnset(region.states, offset, site);
      if (unset >= 0) this.reportUnset(thread, region, unset, site);
    }
    for (let index = 0; index < mirrors.length; index++) {
      const stale = findStale(region, mirrors[index]!, offset, site.bytes);
      if (stale >= 0) this.reportStale(thread, region, stale, site);
    }
  }

  write(thread: ThreadState, region: Region, offset: number, site: Site): void {
    const { shadow, isShared } = (region.tracking ?? this.track(region)) as Tracking;
    if (isShared) thread.hasWritten = true;
    if (shadow !== undefined) {
      const conflict = this.races!.write(thread, shadow, offset, site);
      if (conflict?.wrote) {
        this.suspect = { thread, region, offset, site, conflict, before: region.slice(offset, site.bytes).slice() };
      } else if (conflict !== undefined) this.reportRace(thread, region, site, "writes it", conflict);
    }
    const { states } = region;
    if (states !== undefined) for (let at = offset; at < offset + site.bytes; at++) states[at] = SET_BY_DEVICE;
  }

  confirm(): void {
    const { thread, region, offset, site, conflict, before } = this.suspect!;
    this.suspect = undefined;
    if (before.some((byte, index) => byte !== region.view.getUint8(offset + index))) {
      this.reportRace(thread, region, site, "writes it", conflict);
    }
  }

  /** Drops the history of a region, such as team memory that the next team is about to use. */
  forget(region: Region): void {
    this.tracked.get(region)?.shadow?.discard();
    this.tracked.delete(region);
    region.tracking = undefined;
  }

  finish(): void {
    for (const region of this.tracked.keys()) this.forget(region);
  }

  private track(region: Region): Tracking {
    let tracking = this.tracked.get(region);
    if (tracking === undefined) {
      const isShared = region.kind !== "private" && !this.reporter.isBookkeeping(region, true);
      const racy = isShared && region.kind !== "constant" && region.kind !== "parameter";
      const shadow = racy && this.races !== undefined ? new Shadow(region.bytes) : undefined;
      tracking = { shadow, isShared, mirrors: this.checksStale ? this.mirrorsOf(region) : [] };
      this.tracked.set(region, tracking);
    }
    region.tracking = tracking;
    return tracking;
  }

  private mirrorsOf(region: Region): Mirror[] {
    return this.reporter.arraysIn(region).flatMap(({ mirrorOf, address, bytes }) => {
      if (mirrorOf?.byteLength !== bytes) return [];
      return {
        host: new DataView(mirrorOf.buffer, mirrorOf.byteOffset, bytes),
        offset: (address - region.address) >>> 0,
        bytes,
      };
    });
  }

  private reportRace(thread: ThreadState, region: Region, site: Site, action: string, other: Conflict): void {
    const { reporter } = this;
    if (region.mayRace || !reporter.isNew("race", site, other.site)) return;
    const { array, index, text } = reporter.element(region, other.offset, site);
    const sameTeam =
      reporter.witness(other.threadId, "", site).team.join() === reporter.witness(thread.id, "", site).team.join();
    reporter.report({
      kind: "race",
      array,
      index,
      problem: `two threads race on ${text}`,
      threads: [
        reporter.witness(other.threadId, other.wrote ? "writes it" : "reads it", other.site),
        reporter.witness(thread.id, action, site),
      ],
      advice: `Give each its own element, use atomics, or separate the two with ${sameTeam ? "a barrier or " : ""}another launch.`,
    });
  }

  private reportUnset(thread: ThreadState, region: Region, offset: number, site: Site): void {
    if (!this.reporter.isNew("uninitialized", site)) return;
    const { array, index, text } = this.reporter.element(region, offset, site);
    this.reporter.report({
      kind: "uninitialized",
      array,
      index,
      problem: `${text} is read before anything has set it`,
      threads: [this.reporter.witness(thread.id, "reads it", site)],
      advice: region.kind === "device" ? "Write it first, or map the array with to." : "Write it first.",
    });
  }

  private reportStale(thread: ThreadState, region: Region, offset: number, site: Site): void {
    if (!this.reporter.isNew("stale", site)) return;
    const { array, index, text } = this.reporter.element(region, offset, site);
    this.reporter.report({
      kind: "stale",
      array,
      index,
      problem: `the device reads an old ${text}: the host has changed it since it was last copied`,
      threads: [this.reporter.witness(thread.id, "reads it", site)],
      advice: `Call update({ to: [${array}] }) after changing it on the host.`,
    });
  }
}
