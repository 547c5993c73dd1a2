import type { Dim3 } from "@offload-ts/core/plugin";
import {
  coordinates,
  type Machine,
  type Region,
  reportSkippedBarrier,
  reportSplitBarrier,
  type Site,
  TeamState,
  volume,
} from "@offload-ts/sim";
import { garbageRegion, type KernelMemory } from "./kernel-memory.ts";
import type { Grid, Starter } from "./starter.ts";
import { Wave } from "./wave.ts";

/** How many steps a wavefront takes before the next has its turn. */
const TURN = 1000;
/** How many barriers a team passes before the next has its turn. */
const BARRIERS_IN_TURN = 256;

export interface TeamContext {
  readonly machine: Machine;
  readonly grid: Grid;
  readonly starter: Starter;
  readonly memory: KernelMemory;
}

/** A place for one team at a time to run in: its wavefronts and its memory. */
export class Team {
  /** Those of the team that is running. */
  waves: readonly Wave[] = [];
  private barriers = 0;
  private readonly allWaves: Wave[];
  private readonly teamMemory: Region;
  private readonly context: TeamContext;

  constructor(context: TeamContext) {
    const { grid, memory, machine } = context;
    this.context = context;
    this.teamMemory = garbageRegion("team", grid.teamBytes);
    if (machine.checkers.has("uninitialized")) this.teamMemory.states = new Uint8Array(grid.teamBytes);
    const { width, registers, accumulators, usesPrivateMemory } = grid.kernel.descriptor;
    const privateBytes = usesPrivateMemory ? grid.privateBytes : 0;
    const setting = { width, registers, accumulators, privateBytes, teamMemory: this.teamMemory, memory };
    this.allWaves = Array.from({ length: Math.ceil(volume(grid.threads) / width) }, () => new Wave(setting));
  }

  start(index: number): void {
    const { grid, starter, memory } = this.context;
    const team = coordinates(index, grid.teams);
    const along = (axis: 0 | 1 | 2): number =>
      Math.min(grid.threads[axis], grid.size[axis] - team[axis] * grid.threads[axis]);
    const threads: Dim3 = [along(0), along(1), along(2)];
    const state = new TeamState(index * volume(grid.threads));
    memory.checker?.forget(this.teamMemory);
    this.teamMemory.states?.fill(0);
    this.barriers = 0;
    this.waves = this.allWaves.slice(0, Math.ceil(volume(threads) / grid.kernel.descriptor.width));
    this.waves.forEach((wave, position) => {
      wave.firstId = state.firstId + position * wave.width;
      wave.restart(wave.firstId, state);
      starter.start(wave, position, team, threads);
    });
  }

  /** Gives each wavefront a turn. "busy" asks that other teams get one too; "met" that this one go on. */
  advance(): "ended" | "busy" | "met" {
    const { program } = this.context.grid.kernel;
    let [running, waiting] = [false, false];
    for (const wave of this.waves) {
      if (wave.state === "running") program.run(wave, TURN);
      running ||= wave.state === "running";
      waiting ||= wave.state === "waiting";
    }
    if (running) return "busy";
    if (!waiting) return "ended";
    this.passBarrier();
    return ++this.barriers % BARRIERS_IN_TURN === 0 ? "busy" : "met";
  }

  dispose(): void {
    for (const wave of this.waves) wave.end();
  }

  /** As on hardware, a barrier does not wait for wavefronts that have ended. */
  private passBarrier(): void {
    const { machine, memory } = this.context;
    if (memory.checker !== undefined) {
      if (machine.checkers.has("barrier")) this.checkBarrier();
      memory.execution.order.barrier(this.waves);
    }
    for (const wave of this.waves) {
      wave.hasWritten = false;
      if (wave.state === "waiting") wave.state = "running";
    }
  }

  private checkBarrier(): void {
    const { reporter } = this.context.memory.execution;
    const arrival = (wave: Wave): { threadId: number; site: Site } => ({
      threadId: wave.firstId + wave.firstActiveLane(),
      site: wave.barrier!.site(0),
    });
    const first = this.waves.find((wave) => wave.state === "waiting")!;
    const elsewhere = this.waves.find((wave) => wave.state === "waiting" && wave.pc !== first.pc);
    if (elsewhere !== undefined) reportSplitBarrier(reporter, arrival(first), arrival(elsewhere));
    const skipper = this.waves.find((wave) => wave.state === "ended" && wave.hasWritten);
    if (skipper !== undefined) reportSkippedBarrier(reporter, arrival(first), skipper.firstId);
  }
}
