import { checksum, Execution, type KernelFault, type Machine, type Progress, volume } from "@offload-ts/sim";
import { KernelMemory, type MemoryRules } from "./kernel-memory.ts";
import { Origin } from "./origin.ts";
import { type Grid, Starter } from "./starter.ts";
import { Team, type TeamContext } from "./team.ts";
import { LANES, VECTORS, type Wave } from "./wave.ts";

/** What a dispatch needs to know of the GPU that it runs on. */
export interface Processor extends MemoryRules {
  /** Tells it from other GPUs. */
  readonly device: object;
  /** How many wavefronts it holds at once. */
  readonly residentWaves: number;
}

/** The longest cycle, in blocks, that can be shown to spin. That of a generated kernel lasts from one poll to the next. */
const MAX_SPIN_BLOCKS = 2048;
/** The search is slow, so it is made once in this many busy slices, and then in each for as long as it succeeds. */
const SLICES_PER_SEARCH = 16;

function stateOf(wave: Wave): number {
  wave.resume();
  const registers = checksum(new Uint8Array(VECTORS.buffer, 0, wave.registers * LANES * 4));
  const all = checksum(new Uint8Array(wave.scalars.buffer), registers);
  return wave.privateMemory === undefined ? all : checksum(new Uint8Array(wave.privateMemory.buffer!), all);
}

/**
 * One kernel's run over a grid. Teams start in order, and a short one ends before the next starts. While a team stays
 * busy more are let in, as many as the GPU holds, so teams can wait for each other as they do on hardware.
 */
export class Dispatch {
  readonly memory: KernelMemory;
  /** `run` has thrown. */
  failed = false;
  private readonly machine: Machine;
  private readonly grid: Grid;
  private readonly maxResident: number;
  private context: TeamContext | undefined;
  /** Next in turn first. */
  private readonly resident: Team[] = [];
  private readonly idle: Team[] = [];
  private started = 0;
  private slicesToSearch = 0;

  /** Make it while the packet is being submitted, so that findings can name what the plugin's caller knows. */
  constructor(machine: Machine, processor: Processor, grid: Grid) {
    const { name, descriptor, program } = grid.kernel;
    const execution = new Execution(machine, {
      kernel: name,
      device: processor.device,
      reachesHost: () => true,
      teams: grid.teams,
      threads: grid.threads,
      subgroupWidth: descriptor.width,
      sites: program.sites,
    });
    this.machine = machine;
    this.grid = grid;
    this.memory = new KernelMemory(execution, machine.space.regions, processor);
    this.maxResident = Math.max(
      1,
      Math.floor(processor.residentWaves / Math.ceil(volume(grid.threads) / descriptor.width)),
    );
  }

  /** Throws a `KernelFault` or an `IllegalInstruction`, after which only `dispose` is left to call. */
  run(deadline: number): Progress {
    const { memory, resident } = this;
    const startedBefore = this.started;
    let onlyBusy = true;
    memory.changed = false;
    try {
      do {
        if (resident.length === 0 && !this.admitTeam()) return "done";
        const team = resident[0]!;
        const outcome = team.advance();
        onlyBusy &&= outcome === "busy";
        if (outcome === "ended") this.idle.push(resident.shift()!);
        else if (outcome === "busy") {
          this.admitTeam();
          resident.push(resident.shift()!);
        }
      } while (performance.now() < deadline);
      return onlyBusy && this.started === startedBefore && this.onlySpins() ? "stuck" : "running";
    } catch (error) {
      this.failed = true;
      throw error;
    } finally {
      memory.execution.pause();
    }
  }

  finish(): void {
    this.memory.execution.finish();
    this.dispose();
  }

  dispose(): void {
    this.memory.checker?.finish();
    for (const team of [...this.resident.splice(0), ...this.idle.splice(0)]) team.dispose();
  }

  /** Reports a kernel that will not end, with a thread that is still running. */
  stop(kind: "deadlock" | "timeout", problem: string, advice: string): KernelFault {
    const { reporter } = this.memory.execution;
    const threads = this.runningWaves()
      .slice(0, 1)
      .map((wave) => {
        const site = new Origin(this.grid.kernel.program, wave.pc, false).site(0);
        return reporter.witness(wave.firstId + wave.firstActiveLane(), "is still running", site);
      });
    return reporter.fault({ kind, threads, problem, advice });
  }

  private admitTeam(): boolean {
    if (this.started === volume(this.grid.teams) || this.resident.length === this.maxResident) return false;
    if (this.memory.execution.startsNoMoreTeams) return false;
    this.context ??= this.prepare();
    const team = this.idle.pop() ?? new Team(this.context);
    team.start(this.started++);
    this.resident.push(team);
    return true;
  }

  private prepare(): TeamContext {
    const { machine, grid, memory } = this;
    const { preloadStart, preloadWords } = grid.kernel.descriptor;
    const preloaded = Array.from({ length: preloadWords }, (_, index) => {
      const place = machine.space.find(grid.argumentAddress + 4 * (preloadStart + index), 4);
      return place === undefined ? 0 : new DataView(place.region.buffer!).getInt32(place.offset, true);
    });
    return { machine, grid, memory, starter: new Starter(grid, preloaded) };
  }

  private runningWaves(): Wave[] {
    return this.resident.flatMap((team) => team.waves.filter((wave) => wave.state === "running"));
  }

  /**
   * Whether every running wavefront comes round to just the state that it is in, and on the way changes no memory and
   * reads none of the host's.
   */
  private onlySpins(): boolean {
    const spins = (wave: Wave): boolean => {
      const [pc, state] = [wave.pc, stateOf(wave)];
      for (let blocks = 0; blocks < MAX_SPIN_BLOCKS && wave.state === "running"; blocks++) {
        this.grid.kernel.program.run(wave, 1);
        if (wave.pc === pc && wave.state === "running" && stateOf(wave) === state) return true;
      }
      return false;
    };
    const { memory } = this;
    if (memory.changed || memory.execution.abortable || this.slicesToSearch-- > 0) return false;
    // With every window closed, the loops' own accesses show.
    memory.execution.pause();
    memory.seesHost = false;
    const isStuck = this.runningWaves().every(spins) && !memory.changed && !memory.seesHost;
    this.slicesToSearch = isStuck ? 0 : SLICES_PER_SEARCH;
    return isStuck;
  }
}
