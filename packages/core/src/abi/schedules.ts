/** What the compiler tells core of a program's schedules. Core knows them only by name. */
import type { LaunchFacts, Program } from "./program.ts";

/** Those of a GPU, of a GPU that may have matrix units, and of a CPU. */
export const SCHEDULE_KINDS = ["grid", "matrices", "lanes"] as const;

export type ScheduleKind = (typeof SCHEDULE_KINDS)[number];

/** A program under one schedule. There is one such object for each name. */
export interface Scheduled {
  readonly name: string;
  readonly program: Program;
}

/** The schedules for one launch. They all give the same bits. */
export interface Offer {
  /** The cost model's choice. */
  readonly proposed: Scheduled;
  /** The quickest to compile; undefined where it would give other bits. */
  readonly plain: Scheduled | undefined;
  /** An estimate of the trips that all the work items make. */
  readonly work: number;
  /** Those to time against the proposed one, the likeliest first; undefined for a launch that is not to be tuned. */
  readonly alternatives: (() => readonly Scheduled[]) | undefined;
}

export interface SchedulableProgram extends Program {
  /** Undefined where the program itself is the only choice. It is quick, and compiles nothing. */
  offer?(kind: ScheduleKind, facts: LaunchFacts): Offer | undefined;
}
