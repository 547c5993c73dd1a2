/** Sets up a wavefront's registers as the hardware does before a kernel's first instruction. */
import type { Dim3 } from "@offload-ts/core/plugin";
import { coordinates, volume } from "@offload-ts/sim";
import { EXEC } from "../isa/instruction.ts";
import type { Descriptor, UserValue } from "./descriptor.ts";
import { checkedMode } from "./mode.ts";
import type { Program } from "./program.ts";
import { FLAT_SCRATCH, LANES, type Wave } from "./wave.ts";

export interface Kernel {
  readonly name: string;
  readonly program: Program;
  readonly descriptor: Descriptor;
  /** The offset of its first instruction. */
  readonly entry: number;
}

/** What a dispatch packet asks for. */
export interface Grid {
  readonly kernel: Kernel;
  /** In threads. The last team along an axis has those that are left. */
  readonly size: Dim3;
  readonly threads: Dim3;
  readonly teams: Dim3;
  readonly teamBytes: number;
  readonly privateBytes: number;
  readonly packetAddress: number;
  readonly queueAddress: number;
  readonly argumentAddress: number;
  readonly dispatchId: number;
}

/** Where kernels are told that private memory is. Adding a wavefront's offset carries into the high word. */
const SCRATCH_ADDRESS = 2 ** 34 - 2 ** 16;
const SCRATCH_STRIDE = 2 ** 16;
/** The rest of the descriptor for it: swizzled, with the lane added to the index, and a stride of 32 or 64 lanes. */
const SWIZZLED = 1 << 31;
const SCRATCH_FORMAT = { 32: (1 << 23) | (2 << 21), 64: (1 << 23) | (3 << 21) };
/** Firmware that preloads arguments skips the code that would load them. */
const PRELOAD_PROLOGUE_BYTES = 256;
/** The first of the trap handler's registers, in which GFX12 gives the team's numbers and the wavefront's. */
const TTMP = 108;

const wordsOf = (value: number): number[] => [value, Math.floor(value / 2 ** 32)];

export class Starter {
  private readonly grid: Grid;
  private readonly user: Int32Array;
  private readonly mode: number;
  /** For each shape of team, the first vector registers of each of its wavefronts. */
  private readonly threadIds = new Map<number, Int32Array[]>();

  /** `preloaded` is the words of the arguments that the descriptor asks for. */
  constructor(grid: Grid, preloaded: readonly number[]) {
    const { userValues, width, mode } = grid.kernel.descriptor;
    const [scratchLow, scratchHigh] = wordsOf(SCRATCH_ADDRESS) as [number, number];
    const values: Record<UserValue, number[]> = {
      scratchDescriptor: [scratchLow, scratchHigh | SWIZZLED, -1, SCRATCH_FORMAT[width]],
      packet: wordsOf(grid.packetAddress),
      queue: wordsOf(grid.queueAddress),
      arguments: wordsOf(grid.argumentAddress),
      dispatchId: wordsOf(grid.dispatchId),
      flatScratch: [scratchLow, scratchHigh],
      privateBytes: [grid.privateBytes],
    };
    this.grid = grid;
    this.user = Int32Array.from([...userValues.flatMap((name) => values[name]), ...preloaded]);
    this.mode = checkedMode(mode);
  }

  /** Starts the wavefront at `index` in a team of `threads`. */
  start(wave: Wave, index: number, team: Dim3, threads: Dim3): void {
    const { descriptor, entry, program } = this.grid.kernel;
    const { scalars, width } = wave;
    const scratchOffset = (index + 1) * SCRATCH_STRIDE;
    scalars.set(this.user);
    let register = descriptor.userRegisters;
    if (program.family.generation === 12) {
      scalars[TTMP + 7] = (team[1] & 0xffff) | (team[2] << 16);
      scalars[TTMP + 8] = index << 25;
      scalars[TTMP + 9] = team[0];
    } else {
      for (const axis of descriptor.teamAxes) scalars[register++] = team[axis]!;
    }
    if (descriptor.wantsTeamInfo)
      scalars[register++] = (index === 0 ? 1 << 31 : 0) | Math.ceil(volume(threads) / width);
    wave.scratchBase = SCRATCH_ADDRESS + scratchOffset;
    wave.setAddress(FLAT_SCRATCH, program.family.architectedScratch ? wave.scratchBase : 0);
    if (descriptor.usesPrivateMemory && !program.family.architectedScratch) scalars[register] = scratchOffset;

    const lanes = Math.min(volume(threads) - index * width, width);
    scalars[EXEC] = lanes >= 32 ? -1 : ~(-1 << lanes);
    scalars[EXEC + 1] = lanes > 32 ? -1 >>> (64 - lanes) : 0;
    wave.mode = this.mode;
    wave.begin(entry + (descriptor.preloadWords > 0 ? PRELOAD_PROLOGUE_BYTES : 0), this.idsOf(threads)[index]!);
  }

  private idsOf(threads: Dim3): Int32Array[] {
    const key = threads[0] + (threads[1] << 11) + threads[2] * 2 ** 22;
    let rows = this.threadIds.get(key);
    if (rows === undefined) {
      const { width, threadAxes } = this.grid.kernel.descriptor;
      const { packedIds } = this.grid.kernel.program.family;
      rows = Array.from(
        { length: Math.ceil(volume(threads) / width) },
        () => new Int32Array(LANES * (packedIds ? 1 : threadAxes)),
      );
      for (let thread = 0; thread < volume(threads); thread++) {
        const [row, lane, id] = [rows[Math.floor(thread / width)]!, thread % width, coordinates(thread, threads)];
        for (let axis = 0; axis < threadAxes; axis++) {
          if (packedIds) row[lane]! |= id[axis]! << (10 * axis);
          else row[axis * LANES + lane] = id[axis]!;
        }
      }
      this.threadIds.set(key, rows);
    }
    return rows;
  }
}
