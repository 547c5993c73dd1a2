/**
 * Gives a program its schedules. No pass before a backend's own reads one, so they are no part of a family: the program
 * under another schedule is the same IR with another `schedule`, and costs no analysis.
 */
import type { LaunchFacts, Offer, SchedulableProgram, Scheduled } from "@offload-ts/core/internal";
import type { Program } from "@offload-ts/core/plugin";
import { TUNING } from "../costs.ts";
import type { Classifier } from "../coverage.ts";
import { isReal } from "../ir/scalar-types.ts";
import { type KernelIR, PITCH_MULTIPLE } from "../ir/types.ts";
import { contains } from "../ir/walk.ts";
import { otherBlocks, otherLanes } from "./alternatives.ts";
import { type Nest, tripsIn } from "./nest.ts";
import { proposeFragments, proposeSchedule } from "./propose.ts";
import type { Schedule } from "./types.ts";

/** What an offer needs to know of a program's IR, which may be on another thread. */
export interface Traits {
  readonly traversal: KernelIR["traversal"];
  /** Its bits depend on the order of its work items: it sums or multiplies reals across them, or has real atomics. */
  readonly isOrdered: boolean;
  /** All of its loops are counted, so it ends. */
  readonly terminates: boolean;
}

export function traitsOf({ reductions, body, traversal }: KernelIR): Traits {
  const hasRealAtomics = contains(
    body,
    (each) => each.kind === "atomic" && (each.array.element === "f32" || each.array.element === "f64"),
  );
  return {
    traversal,
    isOrdered: hasRealAtomics || reductions.some(({ op, type }) => isReal(type) && (op === "add" || op === "mul")),
    terminates: !contains(body, ({ kind }) => kind === "loop"),
  };
}

/** Tells any two schedules apart. */
function nameOf(schedule: Schedule): string {
  switch (schedule.kind) {
    case "spread":
      return `spread over ${schedule.threads} threads along ${schedule.along}, in runs of ${schedule.run}`;
    case "blocks": {
      const { axes, threads, items, depth, aligned } = schedule;
      const sides = axes.map((axis, side) => `${"ijk"[axis]}${aligned[side] ? " (aligned)" : ""}`).join(" and ");
      return `blocks along ${sides}, ${threads.join("x")} threads of ${items.join("x")} items, depth ${depth}`;
    }
    case "fragments": {
      const { shape, multiples, hasWholeSides, hasWholeTrips, isLong, otherwise } = schedule;
      const tile = `${shape.subgroups.join("x")} subgroups of ${shape.items.join("x")} items`;
      const whole = [
        ...multiples,
        ...["columns", "rows", "trips"].filter((_, at) => hasWholeSides[at] ?? hasWholeTrips),
      ];
      const loop = `${shape.stages} stages of depth ${shape.depth}${isLong ? ", long" : ""}`;
      return `fragments, ${tile}, ${loop}, aligned in [${whole.join(", ")}]; or else ${nameOf(otherwise)}`;
    }
    case "lanes":
      return Object.entries(schedule)
        .map(([field, value]) => (field === "kind" ? value : `${field} ${value}`))
        .join(", ");
  }
}

function workOf(nest: Nest, launch: LaunchFacts): number {
  const items = launch.range[0] * launch.range[1] * launch.range[2];
  let trips = nest.hasLoop ? TUNING.assumedTrips : 1;
  for (const loop of nest.shared) trips = Math.max(trips, tripsIn(loop, launch) || 0);
  return items * trips;
}

/** The program that `make` gives for no schedule, with an `offer` of those that it gives for others. */
export function withOffers(
  { nest, pitches, checked }: Classifier,
  { traversal, isOrdered, terminates }: Traits,
  make: (schedule: Schedule | undefined) => Program,
): SchedulableProgram {
  const program = make(undefined);
  if (!nest) return program;
  const plain: Scheduled = { name: "plain", program };
  const known = new Map<string, Scheduled>();
  const scheduled = (schedule: Schedule): Scheduled => {
    const name = nameOf(schedule);
    if (!known.has(name)) known.set(name, { name, program: make(schedule) });
    return known.get(name)!;
  };
  // `prepare` may be given placeholders for arrays, on which only a checked kernel is safe to try.
  const isTunable = !isOrdered && checked && nest.statements <= TUNING.maxStatements;

  const onGrid = (launch: LaunchFacts, hasMatrixUnits: boolean): Offer | undefined => {
    const hasAlignedRows = launch.aligned && pitches.every((param) => launch.values[param]! % PITCH_MULTIPLE === 0);
    const schedule = proposeSchedule(nest, launch, hasAlignedRows);
    if (!schedule) return undefined;
    const fragments =
      hasMatrixUnits && schedule.kind === "blocks" ? proposeFragments(nest, launch, pitches, schedule) : undefined;
    const [proposed, work] = [scheduled(fragments ?? schedule), workOf(nest, launch)];
    if (fragments || schedule.kind === "spread" || isOrdered)
      return { proposed, work, plain: undefined, alternatives: undefined };
    const alternatives = (): Scheduled[] =>
      [...new Set([proposed, ...otherBlocks(nest, launch, schedule).map(scheduled), plain])].slice(1);
    // Nothing can stop a WebGPU shader, so a trial must be sure to end.
    const isTried = isTunable && terminates && work >= TUNING.minWork;
    return { proposed, work, plain, alternatives: isTried ? alternatives : undefined };
  };

  const inLanes = (launch: LaunchFacts): Offer | undefined => {
    if (!isTunable || (launch.rank === 1 && !nest.hasLoop)) return undefined;
    const work = workOf(nest, launch);
    if (work < TUNING.minWork) return undefined;
    return { proposed: plain, work, plain, alternatives: () => otherLanes(nest, launch, traversal).map(scheduled) };
  };

  const offer: SchedulableProgram["offer"] = (kind, launch) =>
    kind === "lanes" ? inLanes(launch) : onGrid(launch, kind === "matrices");
  return Object.assign(program, { offer });
}
