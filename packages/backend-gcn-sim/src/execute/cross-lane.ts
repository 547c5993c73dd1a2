/** Instructions that move values between lanes, or that pick a register at run time. */
import type { Family } from "../isa/families.ts";
import {
  type Dpp,
  EXEC,
  M0,
  type MemoryInstruction,
  type Operand,
  type VectorInstruction,
  VGPR,
} from "../isa/instruction.ts";
import { refuse } from "./illegal.ts";
import { lowOf, uniform } from "./operands.ts";
import { LANES, rowOf, type Step, scalarTarget, TEMPORARY, VECTORS, type Wave } from "./wave.ts";

/** For a lane, the lane that it reads; -1 if there is none. */
type Source = (lane: number) => number;

const NONE = -1;
const gathered = new Int32Array(LANES);

function reader(operand: Operand, literal: number): (wave: Wave, lane: number) => number {
  if (operand >= VGPR) return (_wave, lane) => VECTORS[rowOf(operand) + lane]!;
  const value = uniform(operand, "i32", literal);
  return (wave) => lowOf(wave, value);
}

/** Every active lane gets its value, once all have been computed. */
function gather(target: Operand, compute: (wave: Wave, lane: number) => number): Step {
  const row = rowOf(target);
  return (wave) => {
    for (let lane = 0; lane < wave.width; lane++) if (wave.isActive(lane)) gathered[lane] = compute(wave, lane);
    for (let lane = 0; lane < wave.width; lane++) if (wave.isActive(lane)) VECTORS[row + lane] = gathered[lane]!;
  };
}

function quadPermute(selectors: number): Source {
  return (lane) => (lane & ~3) | ((selectors >> (2 * (lane & 3))) & 3);
}

/** A row is 16 lanes. */
function dppSource(family: Family, { control, eightLanes }: Dpp): Source {
  if (eightLanes) return (lane) => (lane & ~7) | ((control >> (3 * (lane & 7))) & 7);
  if (control < 0x100) return quadPermute(control);
  const count = control & 15;
  const inRow = (lane: number, position: number): number => (lane & ~15) | (position & 15);
  const sources = new Map<number, Source>([
    [0x100 + count, (lane) => ((lane & 15) + count < 16 ? lane + count : NONE)], // row_shl
    [0x110 + count, (lane) => ((lane & 15) >= count ? lane - count : NONE)], // row_shr
    [0x120 + count, (lane) => inRow(lane, lane - count)], // row_ror
    [0x140, (lane) => lane ^ 15], // row_mirror
    [0x141, (lane) => lane ^ 7], // row_half_mirror
    [0x150 + count, (lane) => inRow(lane, count)], // row_share, row_newbcast
    [0x160 + count, (lane) => lane ^ count], // row_xmask
  ]);
  const acrossRows = new Map<number, Source>([
    [0x130, (lane) => (lane < 63 ? lane + 1 : NONE)], // wave_shl
    [0x134, (lane) => (lane + 1) & 63], // wave_rol
    [0x138, (lane) => lane - 1], // wave_shr
    [0x13c, (lane) => (lane - 1) & 63], // wave_ror
    [0x142, (lane) => (lane & ~15) - 1], // row_bcast:15
    [0x143, (lane) => (lane < 32 ? NONE : 31)], // row_bcast:31
  ]);
  const source = sources.get(control) ?? (family.generation === 9 ? acrossRows.get(control) : undefined);
  return source ?? refuse(`the DPP control 0x${control.toString(16)}`);
}

export const DPP_COPY = TEMPORARY + 1;

/** Runs `steps` with the permuted `source` in `DPP_COPY`, in the lanes that the masks and the permutation leave. */
export function withDpp(family: Family, dpp: Dpp, source: Operand, wide: boolean, steps: readonly Step[]): Step {
  const sources = new Int8Array(LANES).map((_, lane) => lane).map(dppSource(family, dpp));
  const [from, to] = [rowOf(source), rowOf(DPP_COPY)];
  const { rowMask, bankMask, zeroFill, fetchInactive } = dpp;
  return (wave) => {
    const { scalars } = wave;
    const [low, high] = [scalars[EXEC]!, scalars[EXEC + 1]!];
    const enabled = [low, high];
    for (let lane = 0; lane < wave.width; lane++) {
      const other = sources[lane]!;
      const valid = other !== NONE && (fetchInactive || wave.isActive(other));
      VECTORS[to + lane] = valid ? VECTORS[from + other]! : 0;
      if (wide) VECTORS[to + LANES + lane] = valid ? VECTORS[from + LANES + other]! : 0;
      const unmasked = (rowMask >> (lane >> 4)) & (bankMask >> ((lane >> 2) & 3)) & 1;
      if (!(unmasked && (valid || zeroFill))) enabled[lane >> 5]! &= ~(1 << lane);
    }
    scalars.set(enabled, EXEC);
    for (const step of steps) step(wave);
    scalars[EXEC] = low;
    scalars[EXEC + 1] = high;
  };
}

/** Each lane of a row picks a lane of its own row, or of the other row of its 32 lanes. */
function permuteRows(instruction: VectorInstruction, across: number): Step {
  const { target, sources, literal, selectHigh, absolute, negate } = instruction;
  if (absolute || negate) refuse("a permutation of lanes with a real's modifiers");
  const [value, low, high] = sources.slice(0, 3).map((source) => reader(source, literal));
  const [fetchInactive, zeroFill] = [selectHigh & 1, selectHigh & 2];
  return gather(target, (wave, lane) => {
    const selectors = (lane & 8 ? high! : low!)(wave, lane);
    const other = ((lane & ~15) ^ across) | ((selectors >>> (4 * (lane & 7))) & 15);
    if (fetchInactive || wave.isActive(other)) return value!(wave, other);
    return zeroFill ? 0 : VECTORS[rowOf(target) + lane]!;
  });
}

/** A move with M0 added to its registers' numbers. Past the last register it reads the first, and writes nothing. */
export function indexedMove(instruction: VectorInstruction, bySource: boolean, byTarget: boolean, mask = -1): Step {
  const { target, sources, literal } = instruction;
  const plain = reader(sources[0]!, literal);
  return (wave) => {
    const index = (wave.scalars[M0]! & mask) >>> 0;
    const exists = (register: Operand): boolean => register - VGPR < wave.registers;
    const to = target + (byTarget ? index : 0);
    if (!exists(to)) return;
    const from = sources[0]! + index;
    for (let lane = 0; lane < wave.width; lane++) {
      if (!wave.isActive(lane)) continue;
      VECTORS[rowOf(to) + lane] = bySource ? VECTORS[(exists(from) ? rowOf(from) : 0) + lane]! : plain(wave, lane);
    }
  };
}

/** Undefined for an instruction of another kind. */
export function crossLaneStep(name: string, instruction: VectorInstruction): Step | undefined {
  const { target, sources, literal } = instruction;
  const source = (index: number): ReturnType<typeof reader> => reader(sources[index]!, literal);
  switch (name) {
    case "v_readfirstlane_b32": {
      const [value, to] = [source(0), scalarTarget(target)];
      return (wave) => {
        wave.scalars[to] = value(wave, wave.firstActiveLane());
      };
    }
    case "v_readlane_b32": {
      const [value, lane, to] = [source(0), source(1), scalarTarget(target)];
      return (wave) => {
        wave.scalars[to] = value(wave, lane(wave, 0) & (wave.width - 1));
      };
    }
    case "v_writelane_b32": {
      const [value, lane, row] = [source(0), source(1), rowOf(target)];
      return (wave) => {
        VECTORS[row + (lane(wave, 0) & (wave.width - 1))] = value(wave, 0);
      };
    }
    case "v_swap_b32": {
      const [a, b] = [rowOf(target), rowOf(sources[0]!)];
      return (wave) => {
        for (let lane = 0; lane < wave.width; lane++) {
          if (wave.isActive(lane)) [VECTORS[a + lane], VECTORS[b + lane]] = [VECTORS[b + lane]!, VECTORS[a + lane]!];
        }
      };
    }
    case "v_permlane16_b32":
      return permuteRows(instruction, 0);
    case "v_permlanex16_b32":
      return permuteRows(instruction, 16);
    case "v_permlane64_b32": {
      const value = source(0);
      const swap = gather(target, (wave, lane) => value(wave, lane ^ 32));
      return (wave) => (wave.width === 64 ? swap(wave) : undefined);
    }
    case "v_movrels_b32":
      return indexedMove(instruction, true, false);
    case "v_movreld_b32":
      return indexedMove(instruction, false, true);
    case "v_movrelsd_b32":
      return indexedMove(instruction, true, true);
    default:
      return undefined;
  }
}

function swizzleSource(pattern: number): Source {
  const mask = pattern & 31;
  if (pattern >= 0xe000) refuse("ds_swizzle_b32 in its FFT mode");
  if (pattern >= 0xc000) {
    const turn = ((pattern >> 5) & 31) * (pattern & 0x400 ? -1 : 1);
    return (lane) => (lane & (32 | mask)) | ((lane + turn) & ~mask & 31);
  }
  if (pattern & 0x8000) return quadPermute(pattern);
  return (lane) => ((lane & (32 | mask)) | ((pattern >> 5) & 31)) ^ ((pattern >> 10) & 31);
}

/** The `ds` instructions that touch no memory. Undefined for the others. An inactive lane gives 0. */
export function dataShareStep(family: Family, instruction: MemoryInstruction): Step | undefined {
  const { name, target, offset } = instruction;
  const [addresses, data] = [rowOf(instruction.address!), rowOf(instruction.data)];
  const read = (wave: Wave, row: number, lane: number): number => (wave.isActive(lane) ? VECTORS[row + lane]! : 0);
  function named({ width }: Wave, lane: number): number {
    // On GFX10 and GFX11, a wavefront of 64 permutes each half by itself.
    const reach = family.generation === 10 || family.generation === 11 ? 31 : width - 1;
    return (lane & ~reach) | (((VECTORS[addresses + lane]! + offset) >> 2) & reach);
  }
  switch (name) {
    case "ds_swizzle_b32": {
      const source = swizzleSource(offset);
      return gather(target, (wave, lane) => read(wave, addresses, source(lane)));
    }
    case "ds_bpermute_b32":
      return gather(target, (wave, lane) => read(wave, data, named(wave, lane)));
    case "ds_permute_b32":
      // Of several lanes that send to one, the highest wins.
      return gather(target, (wave, lane) => {
        for (let sender = wave.width - 1; sender >= 0; sender--) {
          if (wave.isActive(sender) && named(wave, sender) === lane) return VECTORS[data + sender]!;
        }
        return 0;
      });
    default:
      return undefined;
  }
}
